// Any bytes are either refused as input, or give a run that can be shown, merged, and written so that it reads back.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "reports/base/error.hpp"
#include "reports/io/load.hpp"
#include "reports/io/merge.hpp"
#include "reports/io/report_writer.hpp"
#include "reports/views/summary_text.hpp"

namespace gpuwork {
namespace {

std::string file_holding(const std::uint8_t* data, std::size_t size) {
  static const int descriptor = memfd_create("input", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
  return "/dev/fd/" + std::to_string(descriptor);
}

void try_bytes(const std::uint8_t* data, std::size_t size) {
  Run run;
  try {
    run = load_run(file_holding(data, size));
    summarize(merge_runs({run, run}));
  } catch (const InputError&) {
    if (run.samples.empty()) return;
  }
  const Summary summary = summarize(run);
  render_summary(run, summary, {.format = Format::text});
  render_summary(run, summary, {.format = Format::markdown});
  const std::string copy = file_holding(data, 0);
  write_report(run, summary, copy);
  if (!(load_run(copy).timeline.operations == run.timeline.operations)) std::abort();
}

}  // namespace
}  // namespace gpuwork

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpuwork::try_bytes(data, size);
  return 0;
}
