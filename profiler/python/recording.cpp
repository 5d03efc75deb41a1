// Records a part of the process, as `gpuwork record` does the whole.
#include <nlohmann/json.hpp>
#include <utility>

#include "profiler/capture/loans.hpp"
#include "profiler/python/cupti_loan.hpp"
#include "profiler/python/operations.hpp"
#include "profiler/python/process_state.hpp"
#include "profiler/sampling/cuda/contexts.hpp"
#include "reports/base/error.hpp"
#include "reports/context/context.hpp"
#include "reports/formats/journal.hpp"
#include "reports/journal/fragments.hpp"
#include "reports/summary/report_writer.hpp"

namespace gpuwork::python {

Json begin_recording(const Json& request) {
  ProcessState& state = ProcessState::get();
  const std::scoped_lock lock(state.mutex);
  if (state.has_supervisor) {
    throw InputError(
        "gpuwork.record() cannot run under one of gpuwork's commands, which has the process already; to record a "
        "part there, mark it with an NVTX range and use `gpuwork record --range`");
  }
  if (state.recording_start) throw InputError("another gpuwork.record() is still under way in this process");
  if (!state.measurements.empty()) throw InputError("gpuwork.record() cannot begin while a function is being timed");
  state.open_gpus();
  // CUPTI crashes at the replay of a graph that it is to trace whole and did not see instantiated.
  const bool may_have_graphs = !live_contexts().empty();
  const std::string graphs = may_have_graphs ? "node" : request.at("graphs").get<std::string>();
  state.wait_for_gpus();
  begin_journal(request.at("folder"), {.benchmarks_lead = false,
                                       .api = request.at("api"),
                                       .graphs = graphs,
                                       .stacks = request.at("stacks"),
                                       .source = request.at("source")});
  try {
    borrow_cupti();
    state.session().write_gpus();
  } catch (...) {
    gpuwork_capture_loans_v1()->end_journal();
    throw;
  }
  state.recording_start = journal::now();
  return {{"graphs", graphs}};
}

Json end_recording(const Json& request) {
  ProcessState& state = ProcessState::get();
  std::unique_lock lock(state.mutex);
  if (!state.recording_start) return Json::object();
  state.measurement_ended.wait(lock, [&] { return state.measurements.empty(); });
  const std::optional<journal::Time> start = std::exchange(state.recording_start, std::nullopt);
  if (!start) return Json::object();
  std::vector<std::string> warnings;
  try {
    state.wait_for_gpus();
  } catch (const CudaError& error) {
    warnings.push_back(std::string("CUDA reports an error at the end of the recording (") + error.what() + ").");
  }
  const Ns wall_ns = journal::now().unix_ns - start->unix_ns;
  gpuwork_capture_loans_v1()->end_journal();
  const std::vector<Device> gpus = state.gpus;
  lock.unlock();

  Run context = describe_context("record", request.at("command"), request.at("labels"));
  context.start_unix_ns = start->unix_ns;
  context.repetitions = {{.wall_ns = wall_ns}};
  context.settings = {{"api", request.at("api")}, {"graphs", request.at("graphs")}};
  if (request.at("source").get<bool>()) context.settings["source"] = "on";
  context.warnings = std::move(warnings);
  Run run = read_journal_folder(request.at("folder").get<std::string>());
  journal::add_fragment(run, std::move(context), 0);
  for (const Device& gpu : gpus) {
    if (std::ranges::count(run.devices, gpu.uuid, &Device::uuid) > 0) journal::add_device(run, gpu);
  }
  write_report(run, summarize(run), request.at("path").get<std::string>());
  return Json::object();
}

}  // namespace gpuwork::python
