// Launches through the stand-in in several ways, and prints the line of each launch.
#include <alloca.h>

#include <cstdio>
#include <thread>

#define LINE() std::printf("%d\n", __LINE__)

extern "C" void start();

__global__ void Scale(float* /*values*/) {}

namespace solver {

template <int kSize>
__global__ void Reduce(float* /*values*/) {}

[[gnu::always_inline]] inline void inlined() { Reduce<4><<<1, 1>>>(nullptr), LINE(); }

[[gnu::noinline]] void sweep(int bytes) {
  static_cast<volatile char*>(alloca(bytes))[0] = 0;
  Scale<<<1, 1>>>(nullptr), LINE();
  inlined();
}

}  // namespace solver

int main() {
  start();
  for (int i = 1; i <= 3; ++i) {
    solver::sweep(64 * i);
    solver::sweep(64);
    Scale<<<1, 1>>>(nullptr), LINE();
  }
  std::thread([] { Scale<<<1, 1>>>(nullptr), LINE(); }).join();
}
