// Launches empty kernels as fast as the host can, and prints the microseconds that one launch takes. Usage:
// storm [wait] [--socket PATH]. With `wait`, it waits for each.
#include <sys/socket.h>
#include <sys/un.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "gpuwork/cuda.hpp"

__global__ void Nothing() {}

namespace {

double microseconds_per_launch(int launches, cudaStream_t stream, bool waits) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) {
    Nothing<<<1, 32, 0, stream>>>();
    if (waits) GPUWORK_CUDA(cudaStreamSynchronize(stream));
  }
  GPUWORK_CUDA(cudaGetLastError());
  GPUWORK_CUDA(cudaStreamSynchronize(stream));
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / launches;
}

/// Answers each number of launches that it reads with their time, until the socket is closed.
void take_turns(const char* path, cudaStream_t stream, bool waits) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
  const int channel = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(channel, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) std::exit(1);
  std::FILE* requests = fdopen(channel, "r");
  for (int launches = 0; std::fscanf(requests, "%d", &launches) == 1;)
    dprintf(channel, "%.4f\n", microseconds_per_launch(launches, stream, waits));
}

}  // namespace

int main(int argc, char** argv) {
  const bool waits = argc > 1 && std::string_view(argv[1]) == "wait";
  const gpuwork::UniqueStream stream = gpuwork::make_stream();
  microseconds_per_launch(2'000, stream.get(), waits);  // Loads the kernel, and lets a tracer allocate its buffers.
  if (argc > 2) {
    take_turns(argv[argc - 1], stream.get(), waits);
  } else {
    std::printf("time %.4f\n", microseconds_per_launch(waits ? 50'000 : 200'000, stream.get(), waits));
  }
}
