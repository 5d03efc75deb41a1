// Keeps all chosen GPUs busy for `seconds`, checks the results of every round, and notes whether rounds get slower.
#include <chrono>
#include <future>

#include "workloads/support/lanes.hpp"
#include "workloads/support/loads.hpp"

namespace gpuwork::workloads {
namespace {

std::int64_t three_quarters_of_free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  GPUWORK_CUDA(cudaMemGetInfo(&free, &total));
  return static_cast<std::int64_t>(free / 4 * 3);
}

/// Writes and reads most of the GPU's memory, then loads the FP32 and FP64 units.
struct SoakRound {
  FmaLoad<float> fp32{4096};
  FmaLoad<double> fp64{512};
  ReadLoad memory{three_quarters_of_free_memory(), 1};

  void run(cudaStream_t stream) const {
    memory.fill(stream);
    memory.run(stream);
    fp32.run(stream);
    fp64.run(stream);
  }
  void poison(cudaStream_t stream) const {
    memory.poison(stream);
    fp32.poison(stream);
    fp64.poison(stream);
  }
  [[nodiscard]] bool check(cudaStream_t stream) const {
    return memory.check(stream) && fp32.check(stream) && fp64.check(stream);
  }
};

struct SoakResult {
  std::vector<double> round_ns;
  int wrong_rounds = 0;
};

/// A wrong round does not end the soak: the other GPUs' results, and how often this one errs, still matter.
SoakResult soak_gpu(int gpu, const SoakRound& round, std::chrono::steady_clock::time_point end) {
  const OnDevice scope(gpu);
  const UniqueStream stream = make_stream();
  const UniqueEvent start = make_event(cudaEventDefault);
  const UniqueEvent stop = make_event(cudaEventBlockingSync);
  SoakResult result;
  do {
    round.poison(stream.get());
    GPUWORK_CUDA(cudaEventRecord(start.get(), stream.get()));
    round.run(stream.get());
    GPUWORK_CUDA(cudaEventRecord(stop.get(), stream.get()));
    GPUWORK_CUDA(cudaEventSynchronize(stop.get()));
    float milliseconds = 0;
    GPUWORK_CUDA(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
    result.round_ns.push_back(milliseconds * 1e6);
    try {
      static_cast<void>(round.check(stream.get()));
    } catch (const WrongResult&) {
      ++result.wrong_rounds;
    }
  } while (std::chrono::steady_clock::now() < end);
  return result;
}

double middle_value(std::span<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void note_soak(benchmark::State& state, std::size_t shard, SoakResult result) {
  const std::span<double> times(result.round_ns);
  const std::size_t tenth = divide_up(std::ssize(times), 10);
  const std::string prefix = "shard" + std::to_string(shard);
  state.counters[prefix + "_rounds"] = static_cast<double>(times.size());
  state.counters[prefix + "_wrong_rounds"] = result.wrong_rounds;
  state.counters[prefix + "_first_ns"] = middle_value(times.first(tenth));
  state.counters[prefix + "_last_ns"] = middle_value(times.last(tenth));
}

void soak(benchmark::State& state) {
  const std::vector<int> gpus = devices(state);
  std::vector<SoakRound> rounds;
  for (const int gpu : gpus) {
    const OnDevice scope(gpu);
    rounds.emplace_back();
  }
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(param(state, "seconds"));
  std::vector<std::future<SoakResult>> soaking;
  soaking.reserve(gpus.size());
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    soaking.push_back(std::async(std::launch::async, soak_gpu, gpus[i], std::cref(rounds[i]), end));
  }
  int wrong_rounds = 0;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    SoakResult result = soaking[i].get();
    wrong_rounds += result.wrong_rounds;
    note_soak(state, i, std::move(result));
  }

  // The row's own times are those of the hot GPUs, and its check stands for the whole soak.
  const Lanes lanes(gpus);
  const auto check = [&] {
    if (wrong_rounds > 0) throw WrongResult(std::to_string(wrong_rounds) + " rounds of the soak gave a wrong result");
    return std::ranges::all_of(rounds, [](const SoakRound& round) { return round.check(nullptr); });
  };
  const auto on_all = [&](void (SoakRound::*step)(cudaStream_t) const) {
    return [&, step](cudaStream_t stream) {
      lanes.run(stream, [&](std::size_t i, cudaStream_t lane) { (rounds[i].*step)(lane); });
    };
  };
  measure(state, {.poison = on_all(&SoakRound::poison), .check = check}, on_all(&SoakRound::run));
}
GPUWORK_BENCHMARK(soak)
    ->Param("seconds", {10}, {1, 30 * 24 * 3600})
    ->Iterations(3)
    ->Cache(CacheMode::warm)
    ->Tracing(TracingMode::concurrent)
    ->AllDevices()
    ->OnRequest();

}  // namespace
}  // namespace gpuwork::workloads
