// The entry points of the library that is injected for the counter pass. Nothing may be thrown across them.
#include <cstdlib>

#include "profiler/capture/guard.hpp"
#include "profiler/capture/instance.hpp"
#include "profiler/capture/payload_calls.hpp"
#include "profiler/counters/collector.hpp"

namespace {

gpuwork::counters::Collector* the_collector = nullptr;

// NVTX is served by a capture that has no journal and never traces, so a range means the same as in the timed run.
gpuwork::counters::CountingWindow window_of_run() {
  const char* settings = std::getenv(gpuwork::journal::kSettingsVariable);
  return {gpuwork::journal::decode_settings(settings != nullptr ? settings : ""), [] {
            gpuwork::capture::Capture* capture = gpuwork::capture::instance();
            return capture != nullptr && capture->trigger_is_open();
          }};
}

}  // namespace

extern "C" {

/// The CUDA driver calls this inside cuInit. It must succeed, or the program's own cuInit could fail.
[[gnu::visibility("default")]] int InitializeInjection() {
  const char* settings = std::getenv(gpuwork::journal::kCountersVariable);
  if (settings == nullptr || the_collector != nullptr) return 1;
  gpuwork::capture::guarded([&] {
    the_collector =
        new gpuwork::counters::Collector(gpuwork::journal::decode_counter_settings(settings), window_of_run());
    the_collector->start();
  });
  return 1;
}

[[gnu::visibility("default")]] int InitializeInjectionNvtx2(const void* (*get_export_table)(std::uint32_t)) {
  gpuwork::CaptureControl* capture = gpuwork::capture::instance();
  return capture != nullptr && capture->serve_nvtx(get_export_table) ? 1 : 0;
}

[[gnu::visibility("default")]] int InitializeInjectionNvtxExtension(const gpuwork::capture::payload::Module* module) {
  gpuwork::CaptureControl* capture = gpuwork::capture::instance();
  if (capture == nullptr || module == nullptr) return 0;
  gpuwork::capture::payload::install(*module, *capture);
  return 1;
}

/// A benchmark program names the row that its next launches belong to, and passes null after them.
[[gnu::visibility("default")]] void gpuwork_count_row(const char* row) {
  if (the_collector != nullptr) gpuwork::capture::guarded([&] { the_collector->enter_row(row); });
}
}
