#include "reports/summary/stuck_summary.hpp"

#include <algorithm>

#include "reports/base/lists.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/model/stacks.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {
namespace {

std::optional<CodeLine> own_line_in(const std::vector<Frame>& frames, const CodeBoundary& boundary) {
  Timeline timeline;
  StackBuilder builder(timeline);
  Index stack = kNone;
  for (const Frame& frame : frames) stack = builder.push(stack, frame);
  return CodeLines(timeline, boundary).line_of(stack);
}

}  // namespace

std::vector<StuckSummary> summarize_hangs(const Run& run, const CodeBoundary& boundary) {
  std::vector<StuckSummary> rows = transformed(run.hangs, [&](const Hang& hang) {
    const Process& process = run.processes[hang.process];
    return StuckSummary{
        hang,
        process.rank,
        process.pid,
        process.host,
        own_line_in(hang.frames, boundary),
        transformed(hang.threads, [&](const HangThread& each) { return own_line_in(each.frames, boundary); })};
  });
  std::ranges::stable_sort(rows, {}, [](const StuckSummary& row) {
    return std::tuple(row.hang.ended_ns.has_value(), row.hang.waits_for_stream.has_value(), row.hang.since_ns);
  });
  return rows;
}

void to_json(Json& json, const StuckSummary& stuck) {
  const Hang& hang = stuck.hang;
  Json threads = Json::array();
  for (std::size_t i = 0; i < hang.threads.size(); ++i) {
    threads.push_back(
        json_object({GPUWORK_MEMBERS(hang.threads[i], id, name, call), {"where", stuck.thread_places[i]}}));
  }
  json = json_object({{"kernel", hang.name},
                      GPUWORK_MEMBERS(stuck, rank, pid, host),
                      GPUWORK_MEMBERS(hang, kind, in_graph, device, stream, since_ns, noticed_ns, ended_ns,
                                      waits_for_stream, behind, next),
                      {"certain", hang.is_certain()},
                      {"where", stuck.where},
                      {"threads", std::move(threads)}});
}

}  // namespace gpuwork
