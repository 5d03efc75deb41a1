#include "workloads/support/grid.cuh"
#include "workloads/support/parts.hpp"
#include "workloads/tensor/word_kernels.hpp"

using namespace gpuwork::workloads;
using std::int64_t;
using std::uint64_t;

__global__ void FillRandom(RandomWords pattern, uint64_t* words, int64_t n) {
  for (int64_t i = thread_index(); i < n; i += grid_size()) words[i] = pattern(i);
}

__global__ void AddWords(const uint64_t* words, int64_t n, unsigned long long* sum) {
  unsigned long long own = 0;
  for (int64_t i = thread_index(); i < n; i += grid_size()) own += words[i];
  for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) own += __shfl_down_sync(~0U, own, lanes);
  if (threadIdx.x % warpSize == 0) atomicAdd(sum, own);
}

namespace gpuwork::workloads {
namespace {

constexpr int kThreads = 256;
constexpr int kWordsPerThread = 64;

int64_t blocks_for(int64_t words) { return divide_up(words, kThreads * kWordsPerThread); }

}  // namespace

void launch_fill_random(cudaStream_t stream, RandomWords pattern, uint64_t* words, int64_t n) {
  launch_kernel(FillRandom, blocks_for(n), kThreads, stream, pattern, words, n);
}

void launch_add_words(cudaStream_t stream, const uint64_t* words, int64_t n, uint64_t* sum) {
  launch_kernel(AddWords, blocks_for(n), kThreads, stream, words, n, reinterpret_cast<unsigned long long*>(sum));
}

}  // namespace gpuwork::workloads
