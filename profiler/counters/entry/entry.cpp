// The entry points of the library that is injected for the counter pass. Nothing may be thrown across them.
#include <cstdlib>

#include "profiler/capture/guard.hpp"
#include "profiler/counters/collector.hpp"

namespace {

gpuwork::counters::Collector* the_collector = nullptr;

}  // namespace

extern "C" {

/// The CUDA driver calls this inside cuInit. It must succeed, or the program's own cuInit could fail.
[[gnu::visibility("default")]] int InitializeInjection() {
  const char* settings = std::getenv(gpuwork::journal::kCountersVariable);
  if (settings == nullptr || the_collector != nullptr) return 1;
  gpuwork::capture::guarded([&] {
    the_collector = new gpuwork::counters::Collector(gpuwork::journal::decode_counter_settings(settings));
    the_collector->start();
  });
  return 1;
}

/// A benchmark program names the row that its next launches belong to, and passes null after them.
[[gnu::visibility("default")]] void gpuwork_count_row(const char* row) {
  if (the_collector != nullptr) gpuwork::capture::guarded([&] { the_collector->enter_row(row); });
}
}
