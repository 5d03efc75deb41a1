// Kernels with avoidable work, and some that only look so. A comment names the cause on the line that is to get it.
#include "gpuwork/cuda.hpp"

constexpr int kCount = 1 << 24, kThreads = 256;

struct Particle {
  float x, others[7];
};

__device__ int place() { return static_cast<int>(blockIdx.x * kThreads + threadIdx.x); }

__device__ float x_of(const Particle* particles) {
  return particles[place()].x;  // OneField: uncoalesced
}
__global__ void OneField(const float* in, float* out) { out[place()] = x_of(reinterpret_cast<const Particle*>(in)); }

__global__ void TwoPaths(const float* in, float* out) {
  float x = in[place()];
  if (threadIdx.x % 2 == 0) {  // TwoPaths: divergence
    for (int k = 0; k < 300; ++k) x = x * x + 1;
  } else {
    for (int k = 0; k < 300; ++k) x = x * 0.5F - x * x;
  }
  out[place()] = x;
}

__global__ void FourBins(const float* in, float* out) {
  atomicAdd(out + (place() * 2654435761U >> 30U), in[place()]);  // FourBins: atomic_contention
}

__global__ void OwnBins(const float* in, float* out) { atomicAdd(out + place(), in[place()]); }

__global__ void SharedBins(const float* in, float* out) {
  __shared__ float bins[2];
  if (threadIdx.x < 2) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(bins + threadIdx.x % 2, in[place()] + 1);  // SharedBins: atomic_contention
  __syncthreads();
  if (threadIdx.x < 2) out[blockIdx.x * 2 + threadIdx.x] = bins[threadIdx.x];
}

__global__ void MeantDoubles(const float* in, float* out) {
  double x = reinterpret_cast<const double*>(in)[place()];
  for (int k = 0; k < 200; ++k) x = x * 0.999 + 0.1;
  reinterpret_cast<double*>(out)[place()] = x;
}

__global__ void DoublePower(const float* in, float* out) {
  out[place()] = pow(in[place()] + 2, 1.7) + sin(in[place()] * 0.1);  // DoublePower: fp64
}

int main() {
  float *in = nullptr, *out = nullptr;
  GPUWORK_CUDA(cudaMalloc(&in, sizeof(Particle) * kCount));
  GPUWORK_CUDA(cudaMalloc(&out, sizeof(double) * kCount));
  GPUWORK_CUDA(cudaMemset(in, 0, sizeof(Particle) * kCount));
  for (const auto kernel : {OneField, TwoPaths, FourBins, OwnBins, SharedBins, MeantDoubles, DoublePower}) {
    for (int launch = 0; launch < 3; ++launch) kernel<<<kCount / kThreads, kThreads>>>(in, out);
  }
  GPUWORK_CUDA(cudaDeviceSynchronize());
  GPUWORK_CUDA(cudaDeviceReset());
}
