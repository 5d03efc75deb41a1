// The limits of the links: to the host alone, both ways and on all GPUs at once, and between each pair of GPUs.
#include "workloads/support/copies.hpp"
#include "workloads/support/lanes.hpp"

namespace gpuwork::workloads {
namespace {

constexpr std::int64_t kLinkBytes = 64 * kMi;

/// Pinned copies that run at once, each as the phase "shard N".
class ParallelCopies {
 public:
  ParallelCopies(const std::vector<int>& gpus, const std::vector<bool>& uploads, std::int64_t bytes) : lanes_(gpus) {
    for (std::size_t i = 0; i < gpus.size(); ++i) {
      const OnDevice scope(gpus[i]);
      near_gpu(gpus[i], [&] { copies_.emplace_back(bytes, HostMemory::pinned, uploads[i]).fill(); });
    }
  }

  void run(cudaStream_t stream) const {
    lanes_.run(stream, [&](std::size_t i, cudaStream_t lane) {
      phase("shard " + std::to_string(i), [&] { copies_[i].run(lane); });
    });
  }
  void poison(cudaStream_t stream) const {
    lanes_.run(stream, [&](std::size_t i, cudaStream_t lane) { copies_[i].poison(lane); });
  }
  [[nodiscard]] bool check() const { return std::ranges::all_of(copies_, &HostCopy::check); }

 private:
  Lanes lanes_;
  std::vector<HostCopy> copies_;
};

void limit_link(benchmark::State& state) {
  const std::string direction = choice(state, "direction");
  const std::vector<bool> uploads = direction == "both" ? std::vector{true, false} : std::vector{direction == "upload"};
  measure_load(state,
               ParallelCopies(std::vector(uploads.size(), devices(state).front()), uploads, param(state, "bytes")));
}
GPUWORK_BENCHMARK(limit_link)
    ->Choice("direction", {"upload", "download", "both"})
    ->Param("bytes", {kLinkBytes})
    ->Needs(bytes_per("bytes", 2, 2))
    ->Tracing(TracingMode::concurrent);

void limit_all_links(benchmark::State& state) {
  const std::vector<int> gpus = devices(state);
  const std::vector<bool> uploads(gpus.size(), choice(state, "direction") == "upload");
  measure_load(state, ParallelCopies(gpus, uploads, param(state, "bytes")));
}
GPUWORK_BENCHMARK(limit_all_links)
    ->Choice("direction", {"upload", "download"})
    ->Param("bytes", {4 * kLinkBytes})
    ->Needs(bytes_per("bytes", 2, 2))
    ->Tracing(TracingMode::concurrent)
    ->AllDevices(2);

/// Without access, CUDA takes the copy through the host, and that is then what the pair delivers.
void enable_peer_access(int from, int to) {
  int possible = 0;
  if (from != to) GPUWORK_CUDA(cudaDeviceCanAccessPeer(&possible, from, to));
  if (possible == 0) return;
  const OnDevice scope(from);
  const cudaError_t status = cudaDeviceEnablePeerAccess(to, 0);
  cudaGetLastError();
  if (status != cudaErrorPeerAccessAlreadyEnabled) check_cuda(status, "cudaDeviceEnablePeerAccess");
}

/// One copy at a time for each ordered pair, as the phase "N to M".
class PeerCopies {
 public:
  PeerCopies(const std::vector<int>& gpus, std::int64_t bytes) : words_{bytes} {
    for (const int gpu : gpus) {
      const OnDevice scope(gpu);
      sources_.push_back({gpu, make_stream(), DeviceArray<std::uint64_t>(words_.count())});
      sources_.back().words.fill(kWordA);
    }
    for (std::size_t from = 0; from < gpus.size(); ++from) {
      for (std::size_t to = 0; to < gpus.size(); ++to) {
        if (from == to) continue;
        enable_peer_access(gpus[from], gpus[to]);
        const OnDevice scope(gpus[to]);
        pairs_.push_back({from, to, DeviceArray<std::uint64_t>(words_.count())});
      }
    }
  }

  void run(cudaStream_t /*stream*/) const {
    for (const Pair& pair : pairs_) {
      const Source& source = sources_[pair.from];
      const OnDevice scope(source.gpu);
      const ScopedPhase named(pair.name());
      GPUWORK_CUDA(cudaMemcpyPeerAsync(pair.target.data(), sources_[pair.to].gpu, source.words.data(), source.gpu,
                                       words_.bytes, source.stream.get()));
      GPUWORK_CUDA(cudaStreamSynchronize(source.stream.get()));
    }
  }
  void poison(cudaStream_t /*stream*/) const {
    for (const Pair& pair : pairs_) {
      const OnDevice scope(sources_[pair.to].gpu);
      pair.target.poison(nullptr);
      GPUWORK_CUDA(cudaDeviceSynchronize());
    }
  }
  [[nodiscard]] bool check() const {
    return std::ranges::all_of(pairs_, [&](const Pair& pair) { return pair.target.check(pair.name(), words_); });
  }

 private:
  struct Source {
    int gpu;
    UniqueStream stream;
    DeviceArray<std::uint64_t> words;
  };
  struct Pair {
    std::size_t from, to;
    DeviceArray<std::uint64_t> target;

    [[nodiscard]] std::string name() const { return std::to_string(from) + " to " + std::to_string(to); }
  };
  CopiedWords words_;
  std::vector<Source> sources_;
  std::vector<Pair> pairs_;
};

void limit_peer(benchmark::State& state) { measure_load(state, PeerCopies(devices(state), param(state, "bytes"))); }
GPUWORK_BENCHMARK(limit_peer)
    ->Param("bytes", {8, kLinkBytes})
    ->Needs(bytes_per("bytes", 4, 0))
    ->Cache(CacheMode::warm)
    ->Tracing(TracingMode::concurrent)
    ->AllDevices(2);

}  // namespace
}  // namespace gpuwork::workloads
