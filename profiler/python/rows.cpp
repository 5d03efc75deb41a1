#include "profiler/python/rows.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "profiler/python/operations.hpp"
#include "profiler/python/process_state.hpp"
#include "profiler/sampling/cuda/contexts.hpp"
#include "reports/formats/json/run_json.hpp"

namespace gpuwork::python {

Benchmark row_in(const Json& request) {
  Benchmark row{.workload = request.at("workload")};
  for (const auto& [name, value] : request.at("params").items()) {
    Param& param = row.params.emplace_back(Param{name});
    if (value.is_string()) {
      param.value = value.get<std::string>();
    } else {
      param.value = value.get<std::int64_t>();
    }
  }
  row.name = benchmark_name(row.workload, row.params);
  return row;
}

Json plan_row(const Json& request) {
  ProcessState& state = ProcessState::get();
  const std::scoped_lock lock(state.mutex);
  Benchmark row = row_in(request);
  bool wanted = true;
  if (state.has_supervisor && state.measurements.empty()) {
    state.begin_rows();
    if (const int uses = ++state.uses_of_name[row.name]; uses > 1) {
      row.workload += fmt::format("#{}", uses);
      row.name = benchmark_name(row.workload, row.params);
    }
    const BenchOptions& options = state.options;
    wanted = name_filter(options.filter)(row.name) && !options.skipped_rows.contains(row.name);
    if (wanted && options.list) return {{"workload", row.workload}, {"name", row.name}, {"action", "list"}};
    if (wanted && !options.progress.empty()) fmt::print(stderr, "\r{}: {:.64}\x1b[K", options.progress, row.name);
  }
  return {{"workload", row.workload}, {"name", row.name}, {"action", wanted ? "measure" : "skip"}};
}

Json fail_row(const Json& request) {
  ProcessState& state = ProcessState::get();
  const std::scoped_lock lock(state.mutex);
  Benchmark row = row_in(request);
  row.error = request.at("error");
  const Run document{.start_unix_ns = state.start.unix_ns, .benchmarks = {row}};
  if (state.has_supervisor && state.measurements.empty()) {
    Session session = state.session();
    session.tracing.write_document(document);
    session.tracing.save();
    for (const GpuContext& context : state.gpus.empty() ? std::vector<GpuContext>() : live_contexts()) {
      const ContextScope scope(context.handle);
      session.exit_if_cuda_is_broken();
    }
  }
  return {{"document", encode_document(document)}};
}

}  // namespace gpuwork::python
