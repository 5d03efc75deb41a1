#include "reports/formats/report.hpp"

#include <fmt/core.h>

#include "reports/base/error.hpp"
#include "reports/base/version.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/formats/json/timeline_json.hpp"

namespace gpuwork {
namespace {

void check_report_identity(const JsonToken& member) {
  if (member.key == "format" && member.string() != "gpuwork") throw JsonFault("this is not a gpuwork report");
  if (member.key != "format_version") return;
  const std::int64_t found = member.integer();
  if (found < 1) throw JsonFault(fmt::format("there is no version {}", found));
  if (found > kReportVersion) {
    throw JsonFault(fmt::format("version {} is newer than gpuwork {} reads ({}): update gpuwork", found, version(),
                                kReportVersion));
  }
}

}  // namespace

Run read_report(InputFile& input) {
  Run run;
  try {
    stream_json(input, [&](const JsonToken& member) {
      check_report_identity(member);
      if (member.key == "timeline" && member.type != JsonType::null) read_timeline(member, run.timeline);
      read_document_member(member, run);
    });
  } catch (const InputError&) {
    // With the keys in another order the version may follow the fault, and it is the better explanation.
    stream_json(input, check_report_identity);
    throw;
  }
  // Reports may lack these columns.
  Timeline& timeline = run.timeline;
  if (timeline.operations.stack.empty()) timeline.operations.stack.resize(timeline.operations.size(), kNone);
  if (timeline.calls.stack.empty()) timeline.calls.stack.resize(timeline.calls.size(), kNone);
  if (run.repetitions.empty()) input.fail("at samples: a report has at least one");
  return run;
}

}  // namespace gpuwork
