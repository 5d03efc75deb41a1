#include "runner/record.hpp"

#include <fmt/core.h>

#include "reports/journal/loss.hpp"
#include "reports/model/controls.hpp"
#include "runner/bench.hpp"
#include "runner/installation.hpp"

namespace gpuwork {
namespace {

/// Empty if they cannot be measured; the process has then said why.
Controls measure_controls(Supervisor& supervisor) {
  JournalFolder own({}, {});
  ChildSpec spec = worker_spec({workloads_command()}, {"--gpuwork_controls_only"});
  spec.output_to_stderr = true;
  own.run(supervisor, spec, {});
  return own.finish().repetitions.front().controls;
}

}  // namespace

std::string capture_library() { return cuda_part("lib/libgpuwork_capture.so"); }

ChildSpec injected(const std::vector<std::string>& command) {
  const std::string library = capture_library();
  return {command, {{"CUDA_INJECTION64_PATH", library}, {"NVTX_INJECTION64_PATH", library}}};
}

journal::CaptureSettings starting_now(const RecordRequest& request) {
  journal::CaptureSettings settings = request.settings;
  if (request.delay_ns > 0 || settings.duration_ns > 0)
    settings.opens_unix_ns = journal::now().unix_ns + request.delay_ns;
  return settings;
}

int run_recorded(const RecordRequest& request, JournalFolder& journal, Supervisor& supervisor) {
  const ChildSpec spec = injected(request.command);
  Controls before = request.controls ? measure_controls(supervisor) : Controls{};
  ChildEnd end;
  Index done = 0;
  for (; done < request.repeats && end.status == 0 && supervisor.stop_signal() == 0; ++done) {
    journal::CaptureSettings settings = starting_now(request);
    settings.repetition = done;
    end = journal.run(supervisor, spec, settings);
    const bool again = !before.empty() && end.status == 0 && supervisor.stop_signal() == 0;
    Controls after = again ? measure_controls(supervisor) : Controls{};
    journal.end_repetition(done, end, mean_controls(before, after));
    if (!after.empty()) before = std::move(after);
  }
  if (done < request.repeats) {
    journal.add({.loss = {{loss::kInterrupted, 1}},
                 .warnings = {fmt::format("Stopped after {} of {} repeats.", done, request.repeats)}});
  }
  return done == 0 ? 128 + supervisor.stop_signal() : end.status;
}

bool capture_failed(const Run& run) {
  return run.loss.contains(loss::kCaptureFailed) || run.loss.contains(loss::kTakenOver);
}

}  // namespace gpuwork
