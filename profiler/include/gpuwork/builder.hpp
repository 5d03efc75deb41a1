// Registers a benchmark with its parameters. The methods that Google Benchmark also has mean the same here.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpuwork/export.hpp"
#include "gpuwork/modes.hpp"

#define GPUWORK_JOIN_(a, b) a##b
#define GPUWORK_JOIN(a, b) GPUWORK_JOIN_(a, b)

/// Registers a `void(benchmark::State&)`, and gives a `gpuwork::Builder*`.
#define GPUWORK_BENCHMARK(...)                                                                  \
  [[maybe_unused]] static const ::gpuwork::Builder* const GPUWORK_JOIN(gpuwork_, __COUNTER__) = \
      ::gpuwork::register_benchmark(#__VA_ARGS__, __VA_ARGS__)

/// Defines `main`. Linking `gpuwork::main` does the same.
#define GPUWORK_MAIN() \
  int main(int argc, char** argv) { return ::gpuwork::run_benchmarks(argc, argv); }

namespace gpuwork {

/// The values that `--set` may give a parameter.
struct Bounds {
  std::int64_t min = 1;
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
};
inline constexpr Bounds kBlockSizeBounds{1, 1024};

/// What a row allocates, so that one which cannot fit is refused before any runs. Doubles, so that no size overflows.
struct MemoryNeed {
  double device_bytes = 0;  ///< Over all its GPUs.
  double host_bytes = 0;
};

/// Gives a row's integer parameter by name.
using ParamLookup = std::function<std::int64_t(std::string_view)>;

struct Definition;

class GPUWORK_API Builder {
 public:
  explicit Builder(Definition& definition) : definition_(&definition) {}

  /// The workload's name. Several registrations may share one, if their rows' names differ.
  Builder* Name(const std::string& name);

  Builder* Arg(std::int64_t value);
  Builder* Args(const std::vector<std::int64_t>& values);
  Builder* ArgName(const std::string& name);
  Builder* ArgNames(const std::vector<std::string>& names);
  Builder* ArgsProduct(const std::vector<std::vector<std::int64_t>>& lists);
  Builder* Range(std::int64_t first, std::int64_t last);
  Builder* Ranges(const std::vector<std::pair<std::int64_t, std::int64_t>>& ranges);
  Builder* RangeMultiplier(int multiplier);
  Builder* DenseRange(std::int64_t first, std::int64_t last, int step = 1);
  Builder* Unit(benchmark::TimeUnit unit);
  Builder* Apply(const std::function<void(Builder*)>& configure);
  /// Samples for at least this long.
  Builder* MinTime(double seconds);
  /// Takes exactly this many samples.
  Builder* Iterations(std::int64_t count);

  /// A named integer parameter; there is a row for every combination of values. It follows the Args in `state.range`.
  Builder* Param(const std::string& name, const std::vector<std::int64_t>& values, Bounds bounds = {});
  /// A parameter whose values are words. `--set` may also pick from `others`. Choices come first in a row's name.
  Builder* Choice(const std::string& name, const std::vector<std::string>& values,
                  const std::vector<std::string>& others = {});
  Builder* Needs(std::function<MemoryNeed(const ParamLookup&)> need);
  Builder* Cache(CacheMode mode);
  Builder* Tracing(TracingMode mode);
  /// Stops sampling after this long, even if the estimate is not tight.
  Builder* MaxTime(double seconds);
  /// One row uses all chosen GPUs, in place of a row for each. With fewer than `least` it is left out.
  Builder* AllDevices(int least = 1);
  /// Leaves it out of the default suite: it runs only when a filter selects it.
  Builder* OnRequest();

 private:
  Definition* definition_;
};

GPUWORK_API Builder* register_benchmark(const char* name, std::function<void(benchmark::State&)> function) noexcept;

/// Reads Google Benchmark's flags and gpuwork's, runs the benchmarks, and returns the exit code.
GPUWORK_API int run_benchmarks(int argc, char** argv);

}  // namespace gpuwork
