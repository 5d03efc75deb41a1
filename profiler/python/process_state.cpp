#include "profiler/python/process_state.hpp"

#include <cstdlib>
#include <utility>

#include "profiler/machine/gpu.hpp"
#include "profiler/sampling/cuda/context_gpus.hpp"
#include "reports/base/error.hpp"
#include "reports/journal/language.hpp"
#include "reports/journal/loss.hpp"
#include "reports/journal/settings.hpp"

namespace gpuwork::python {

ProcessState& ProcessState::get() {
  static ProcessState& state =
      *new ProcessState{.has_supervisor = std::getenv(journal::kFolderVariable) != nullptr || in_counter_pass()};
  if (!state.options.settings.empty()) throw InputError("--set does not reach Python; select rows with --filter");
  // --soak passes "all" on.
  if (state.options.devices != "0" && state.options.devices != "all")
    throw InputError("--devices does not reach Python, whose code chooses the GPU; set CUDA_VISIBLE_DEVICES");
  return state;
}

void ProcessState::open_gpus() {
  if (!gpus.empty()) return;
  try {
    std::vector<Device> found(count_gpus());
    for (int ordinal = 0; ordinal < std::ssize(found); ++ordinal) found[ordinal] = describe_gpu(ordinal);
    gpus = std::move(found);
  } catch (const NoGpuError& error) {
    if (has_supervisor) {
      begin_rows();
      session().tracing.write_document({.loss = {{loss::kCaptureFailed, 1}}, .warnings = {error.what()}});
    }
    throw;
  }
}

void ProcessState::begin_rows() {
  if (!std::exchange(has_rows, true))
    session().tracing.write_document({.settings = {{journal::kLanguageSetting, "python"}}});
}

Session ProcessState::session(CaptureControl* capture) const { return {options, Tracing(capture), gpus, start}; }

bool ProcessState::is_recorded() const {
  return has_supervisor && !has_rows && std::getenv("CUDA_INJECTION64_PATH") != nullptr;
}

void ProcessState::wait_for_gpus() const { ContextGpus(live_contexts(), gpus).wait_until_idle(); }

}  // namespace gpuwork::python
