#include "reports/model/drop_timeline.hpp"

namespace gpuwork {
namespace {

void drop_values(Metrics& metrics) {
  for (auto& [name, series] : metrics) series.values = {};
}

}  // namespace

void drop_timeline(Run& run) {
  run.timeline = {};
  for (Benchmark& benchmark : run.benchmarks) {
    for (BenchmarkSample& sample : benchmark.samples) {
      drop_values(sample.metrics);
      for (Phase& phase : sample.phases) drop_values(phase.metrics);
      for (WorkTotal& total : sample.work) total.time_ns.values = {};
    }
  }
}

}  // namespace gpuwork
