// A comparison and a history as JSON. Both hold judgements, and say where their runs came from.
#include <fmt/core.h>

#include "reports/base/date.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/gate/comparison.hpp"
#include "reports/gate/history.hpp"
#include "reports/present/documents.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {

void to_json(Json& json, const Explanation& change) {
  json = change.work.empty() ? change.text : fmt::format("{}: {}", change.work, change.text);
}

namespace {

JsonMember judgement_members(const Judgement& judgement) {
  return GPUWORK_MEMBERS(judgement, ratio, interval, verdict, cause, base_ns, new_ns, base_runs, new_runs, threshold,
                         runs_needed, needs_turns, weak, note);
}

JsonMember origin_members(const std::optional<Commit>& commit, std::optional<std::int64_t> start_unix_ns) {
  return members_of(json_object({{"commit", commit ? Json(commit->id) : Json()},
                                 {"dirty", commit ? Json(commit->dirty) : Json()},
                                 {"started", start_unix_ns ? format_date(*start_unix_ns) : ""}}));
}

JsonMember series_name_members(const HistorySeries& series) {
  return members_of(
      json_object({{"name", Json(series.name)}, GPUWORK_MEMBERS(series, kind, metric), {"gpu", series.gpu_model}}));
}

}  // namespace

GPUWORK_TO_JSON(Speedup, benchmark, kernel, speedup, limit, limit_ratio, lags, reason, shape)
GPUWORK_TO_JSON(HistoryPoint, report, median_ns, min_ns, max_ns, fitted_ns)

void to_json(Json& json, const ComparedSide& side) {
  json = json_object(
      {{"source", Json(side.source)}, {"runs", side.runs}, origin_members(side.commit, side.start_unix_ns)});
}

void to_json(Json& json, const ComparedMetric& row) {
  json = json_object({{"name", Json(row.name)},
                      {"metric", Json(row.metric)},
                      judgement_members(row),
                      GPUWORK_MEMBERS(row, changes, kind, base_name, accepted, fails)});
}

void to_json(Json& json, const ExactChange& change) {
  json = json_object({GPUWORK_MEMBERS(change, name, kind),
                      {"work", change.work.name},
                      GPUWORK_MEMBERS(change, what, text, base_ns, new_ns)});
}

GPUWORK_TO_JSON(LineFigures, operation_count, gpu_ns, wait_count, wait_ns, idle_ns)

void to_json(Json& json, const LineChanges& changes) {
  json = Json::array();
  for (const LineChange& change : changes.lines) {
    std::vector<std::string> grew{change.more_operations ? "operation_count" : "",
                                  change.more_waits ? "wait_count" : "", change.more_gpu_time ? "gpu_ns" : "",
                                  change.more_idle_time ? "idle_ns" : ""};
    std::erase(grew, "");
    json.push_back(json_object({GPUWORK_MEMBERS(change, where, base_where, alike),
                                {"per_step", changes.per_step},
                                {"grew", grew},
                                {"base", change.base},
                                {"new", change.changed}}));
  }
}

void to_json(Json& json, const TimedLine& line) {
  json = json_object({GPUWORK_MEMBERS(line.where, file, line), GPUWORK_MEMBERS(line, share, ns, stall)});
}

void to_json(Json& json, const TimedLinePair& pair) {
  json = json_object({{"base", pair.base}, {"new", pair.changed}});
}

void to_json(Json& json, const SourceChange& change) {
  const std::vector<KernelCause> none;
  json = json_object({GPUWORK_MEMBERS(change, kernel, benchmark, base_ns, new_ns, counted),
                      {"new_causes", change.slower() ? change.causes : none},
                      {"gone_causes", change.slower() ? none : change.causes},
                      {"lines", change.lines}});
}

void to_json(Json& json, const TransferShare& share) {
  json = json_object({GPUWORK_MEMBERS(share, name, base), {"new", share.changed}});
}

void to_json(Json& json, const Difference& difference) {
  json = json_object({GPUWORK_MEMBERS(difference, what, base), {"new", difference.changed}});
}

void to_json(Json& json, const CounterChange& change) {
  json = json_object(
      {GPUWORK_MEMBERS(change, benchmark, kernel, counter, base), {"new", change.changed}, {"shape", change.shape}});
}

GPUWORK_TO_JSON(HardwareComparison, counter_changes, speedups)

Json json_of(const Comparison& comparison) {
  return json_object({{"exit_code", static_cast<int>(comparison.exit_code())},
                      {"base", comparison.base},
                      {"new", comparison.changed},
                      GPUWORK_MEMBERS(comparison, in_turns, rows, exact_changes, line_changes, source_changes,
                                      transfer_shares, differences, hardware, failures, obstacles, notes)});
}

Json json_of(const History& history) {
  Json::array_t reports, changes, all_series;
  for (const HistoryReport& report : history.reports) {
    reports.push_back(json_object({{"report", reports.size()},
                                   GPUWORK_MEMBERS(report, file, date),
                                   origin_members(report.commit, report.start_unix_ns)}));
  }
  for (const HistorySeries& series : history.series) {
    all_series.push_back(json_object({series_name_members(series), {"points", series.points}}));
    for (const HistoryChange& change : series.changes) {
      changes.push_back(json_object({series_name_members(series),
                                     {"shape", change.shape},
                                     {"from", reports[change.from]},
                                     {"to", reports[change.to]},
                                     judgement_members(change),
                                     {"changes", change.changes}}));
    }
  }
  return json_object({{"exit_code", static_cast<int>(history.exit_code())},
                      {"changes", std::move(changes)},
                      {"reports", std::move(reports)},
                      {"series", std::move(all_series)},
                      GPUWORK_MEMBERS(history, obstacles, notes)});
}

}  // namespace gpuwork
