// Keeps all chosen GPUs busy for `seconds`, checks the results of every round, and notes whether rounds get slower.
#include <chrono>
#include <future>
#include <optional>

#include "workloads/support/lanes.hpp"
#include "workloads/support/loads.hpp"
#include "workloads/support/notes.hpp"
#include "workloads/tensor/tensor_soak.hpp"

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

using SoakClock = std::chrono::steady_clock;

/// A wrong round does not end the soak: the other GPUs' results, and how often this one errs, still matter.
struct RoundLog {
  std::vector<double> figures;
  int wrong = 0;

  /// Runs at least one round. `run` gives its figure, and `check` may throw WrongResult.
  template <class Run, class Check>
  void repeat_until(SoakClock::time_point end, Run run, Check check) {
    do {
      figures.push_back(run());
      try {
        check();
      } catch (const WrongResult&) {
        ++wrong;
      }
    } while (SoakClock::now() < end);
  }
};

struct SoakResult {
  RoundLog rounds;  ///< With their times,
  RoundLog tensor;  ///< and with their rates.
};

/// The tensor cores have the middle third to themselves. The power cap then settles their rate, and has let go of the
/// clock again before the last rounds, which are held against the first.
SoakResult soak_gpu(int gpu, const SoakRound& round, const std::optional<TensorRound>& tensor,
                    SoakClock::time_point begin, SoakClock::duration length) {
  const OnDevice scope(gpu);
  const UniqueStream stream = make_stream();
  const UniqueEvent start = make_event(cudaEventDefault);
  const UniqueEvent stop = make_event(cudaEventBlockingSync);
  const auto run = [&] {
    round.poison(stream.get());
    GPUWORK_CUDA(cudaEventRecord(start.get(), stream.get()));
    round.run(stream.get());
    GPUWORK_CUDA(cudaEventRecord(stop.get(), stream.get()));
    GPUWORK_CUDA(cudaEventSynchronize(stop.get()));
    return elapsed_ns(start, stop);
  };
  const auto check = [&] { static_cast<void>(round.check(stream.get())); };
  SoakResult result;
  if (tensor) {
    result.rounds.repeat_until(begin + length / 3, run, check);
    result.tensor.repeat_until(
        begin + 2 * length / 3, [&] { return tensor->run(stream.get()); }, [&] { tensor->check(stream.get()); });
  }
  result.rounds.repeat_until(begin + length, run, check);
  return result;
}

double middle_value(std::span<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void note_soak(benchmark::State& state, std::size_t shard, SoakResult result) {
  const std::span<double> times(result.rounds.figures);
  const std::size_t tenth = divide_up(std::ssize(times), 10);
  const std::string prefix = "shard" + std::to_string(shard);
  state.counters[prefix + "_rounds"] = static_cast<double>(times.size());
  state.counters[prefix + "_wrong_rounds"] = result.rounds.wrong;
  state.counters[prefix + "_first_ns"] = middle_value(times.first(tenth));
  state.counters[prefix + "_last_ns"] = middle_value(times.last(tenth));
  const std::span<double> rates(result.tensor.figures);
  if (rates.empty()) return;
  state.counters[prefix + "_tensor_rounds"] = static_cast<double>(rates.size());
  state.counters[prefix + "_wrong_tensor_rounds"] = result.tensor.wrong;
  state.counters[prefix + "_tensor_flops_per_second"] = middle_value(rates.subspan(rates.size() / 2));
}

void soak(benchmark::State& state) {
  const std::vector<int> gpus = devices(state);
  std::vector<SoakRound> rounds;
  std::vector<std::optional<TensorRound>> tensor_rounds(gpus.size());
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    const OnDevice scope(gpus[i]);
    try {
      tensor_rounds[i].emplace();
    } catch (const NotOffered& reason) {
      warn(state, std::string("The soak left the tensor cores out: ") + reason.what() + ".");
    }
  }
  for (const int gpu : gpus) {
    const OnDevice scope(gpu);
    rounds.emplace_back();
  }
  const SoakClock::time_point begin = SoakClock::now();
  const std::chrono::seconds length(param(state, "seconds"));
  std::vector<std::future<SoakResult>> soaking;
  soaking.reserve(gpus.size());
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    soaking.push_back(std::async(std::launch::async, soak_gpu, gpus[i], std::cref(rounds[i]),
                                 std::cref(tensor_rounds[i]), begin, length));
  }
  int wrong_rounds = 0;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    SoakResult result = soaking[i].get();
    wrong_rounds += result.rounds.wrong + result.tensor.wrong;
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
