// The explanation's keys in a summary's JSON.
#include "reports/formats/json/json.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {

template <class Enum>
void to_json(Json& json, const TimesBy<Enum>& times) {
  for (std::size_t i = 0; i < times.ns.size(); ++i) json[std::string(kNames<Enum>[i])] = times.ns[i];
}

GPUWORK_TO_JSON(Bottleneck, limit, text, of_steps, time_ns, tracer_ns)
GPUWORK_TO_JSON(TimeAccount, span_ns, split_ns, idle_ns, communication_ns, exposed_communication_ns)
GPUWORK_TO_JSON(StepFigure, median, p95, mean)
GPUWORK_TO_JSON(OtherLoop, place, rounds, operations)
GPUWORK_TO_JSON(TracerCost, share, measured, of_graph_nodes)
GPUWORK_TO_JSON(StepKernel, name, count, total_ns)
GPUWORK_TO_JSON(StepSummary, source, range, count, left_out, metrics, kernels, other_loops, untraced_wall_ns, live)
GPUWORK_TO_JSON(PathShare, name, kind, count, ns)
GPUWORK_TO_JSON(CriticalPath, length_ns, between_ns, work)
GPUWORK_TO_JSON(DeviceLoad, device, rank, work_ns, waited_ns, held_up_ns, last_count)
GPUWORK_TO_JSON(PeerTraffic, source, destination, count, bytes, ns)

void to_json(Json& json, const CostLine& line) {
  json = json_object({GPUWORK_MEMBERS(line, fixed_ns, ns_per_unit, ns_per_byte, worst_error), {"fits", line.fits()}});
}

GPUWORK_TO_JSON(Crossover, kind, outcome, size, extrapolated, rival)
GPUWORK_TO_JSON(SizeSweep, name, parameter, rows, smallest, largest, cost, crossovers)

GPUWORK_TO_JSON(Callee, file, function)

void to_json(Json& json, const CodeLine& where) {
  json = json_object(
      {{"file", Json(where.file)}, {"line", where.line > 0 ? Json(where.line) : Json()}, {"function", where.function}});
  if (where.whole_function) json["whole_function"] = true;
}

void to_json(Json& json, const Origin& origin) {
  Json where, share;
  if (!origin.lines.empty()) {
    const CitedLine& first = origin.lines.front();
    where = static_cast<const CodeLine&>(first);
    if (first.before) where["before"] = true;
    share = first.share;
  }
  json = json_object({{"where", std::move(where)},
                      {"where_share", std::move(share)},
                      GPUWORK_MEMBERS(origin, callee, garbage_collection)});
}

void to_json(Json& json, const LineSummaries& lines) {
  Json::array_t rows;
  for (const LineSummary& row : lines.rows) {
    rows.push_back(json_object({members_of(row.where),
                                GPUWORK_MEMBERS(row, kernel_count, kernel_ns),
                                {"copy_ns", row.all_copies().ns},
                                {"gpu_ns", row.gpu_ns()},
                                GPUWORK_MEMBERS(row, wait_count, wait_ns),
                                {"idle_ns", lines.with_idle_time ? Json(row.idle_ns) : Json()}}));
  }
  json = json_object({{"lines", std::move(rows)},
                      {"gpu_ns_without_line", lines.without_line ? Json(lines.without_line->gpu_ns()) : Json()},
                      {"idle_ns_without_line",
                       lines.without_line && lines.with_idle_time ? Json(lines.without_line->idle_ns) : Json()}});
}

void to_json(Json& json, const Finding& finding) {
  const std::optional<Saving>& untraced = finding.untraced;
  json = json_object({GPUWORK_MEMBERS(finding, rule, benchmark),
                      {"saving_ns", finding.traced.ns},
                      {"share", finding.traced.share},
                      {"saving_per_step_ns", finding.traced.per_step_ns},
                      {"untraced_saving_ns", untraced ? Json(untraced->ns) : Json()},
                      {"untraced_share", untraced ? Json(untraced->share) : Json()},
                      {"untraced_saving_per_step_ns", untraced ? untraced->per_step_ns : std::nullopt},
                      GPUWORK_MEMBERS(finding, at_most, at_least, title, evidence, advice, device),
                      {"start_ns", finding.place.start},
                      {"end_ns", finding.place.end},
                      {"range", finding.range},
                      members_of(finding.origin)});
}

void to_json(Json& json, const Gap& gap) {
  json = json_object({{"device", gap.device},
                      {"start_ns", gap.time.start},
                      {"duration_ns", gap.time.length()},
                      GPUWORK_MEMBERS(gap, cause, next, ranges),
                      members_of(gap.origin)});
}

void to_json(Json& json, const RunPhase& phase) {
  json = json_object({{"kind", phase.kind},
                      {"start_ns", phase.time.start},
                      {"end_ns", phase.time.end},
                      GPUWORK_MEMBERS(phase, cause, cause_ns)});
}

void to_json(Json& json, const ReplayScope& scope) {
  json = json_object(
      {{"start_ns", scope.time.start}, {"end_ns", scope.time.end}, GPUWORK_MEMBERS(scope, operations, note)});
}

void to_json(Json& json, const Balance& balance) {
  json = json_object({GPUWORK_MEMBERS(balance, imbalance, any_busy_ns, all_busy_ns, collectives),
                      {"late", balance.late ? Json(balance.devices[*balance.late]) : Json()},
                      {"devices", balance.devices}});
}

void to_json(Json& json, const DeviceAccount& device) {
  json = json_object(
      {{"device", device.device}, GPUWORK_MEMBERS(device.account, transfer_cost_ns), members_of(device.account)});
}

void to_json(Json& json, const SteadyState& value) {
  json = json_object({GPUWORK_MEMBERS(value, devices, kernels, gaps), members_of(value.lines)});
}

namespace {

Json breakdown_json(const RunExplanation& explanation) {
  Json::array_t ranges, benchmarks;
  for (const auto& [range, account] : explanation.ranges) {
    ranges.push_back(json_object({{"name", Json(range.first)}, {"domain", range.second}, members_of(account)}));
  }
  for (const auto& [name, row] : explanation.benchmarks) {
    benchmarks.push_back(json_object(
        {{"name", name}, {"iterations", row.iterations}, {"verdict", row.bottleneck}, members_of(row.account)}));
  }
  return json_object(
      {{"devices", explanation.devices}, {"ranges", std::move(ranges)}, {"benchmarks", std::move(benchmarks)}});
}

}  // namespace

void to_json(Json& json, const RunExplanation& explanation) {
  json = json_object({{"verdict", explanation.bottleneck},
                      GPUWORK_MEMBERS(explanation, findings, hints),
                      {"breakdown", breakdown_json(explanation)},
                      GPUWORK_MEMBERS(explanation, gaps, kernel_ranges, steps, replay, critical_path, balance,
                                      peer_copies, sweeps, phases, tracer),
                      members_of(explanation.lines)});
}

}  // namespace gpuwork
