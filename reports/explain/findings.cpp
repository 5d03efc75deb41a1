#include "reports/explain/findings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "reports/explain/origin.hpp"
#include "reports/explain/rules.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kMostListedOperations = 1000;

void locate_finding(const ReplayedPart& part, std::vector<Index>& affected, Finding& finding) {
  if (!std::is_sorted(affected.begin(), affected.end())) std::sort(affected.begin(), affected.end());
  affected.erase(std::unique(affected.begin(), affected.end()), affected.end());
  const Index longest = *std::max_element(affected.begin(), affected.end(), [&](Index a, Index b) {
    return part.time(a).length() < part.time(b).length();
  });
  finding.device = part.device(longest);
  finding.place = part.time(longest);
  const Timeline& timeline = part.run.timeline;
  if (const Index range = timeline.operations.range[part.row(longest)]; range != kNone) {
    finding.range = timeline.names[timeline.ranges.name[range]];
  }
  affected.resize(std::min(affected.size(), kMostListedOperations));
  for (const Index node : affected) finding.operations.push_back(part.row(node));
}

Origin origin_of_change(const ReplayedPart& part, const HostStacks& stacks, const Change& change) {
  if (stacks.empty()) return {};
  OriginTally tally(stacks);
  for (const auto& [stack, weight] : change.blamed) tally.add(stack, static_cast<double>(weight), Sighting::call);
  for (const auto& [node, weight] : change.blamed_pauses) {
    const CallNode& call = part.graph.calls[node];
    if (call.previous == kNone) continue;
    const Interval pause{part.time(part.graph.calls[call.previous]).end, part.time(call).start};
    const double scale = static_cast<double>(weight) / static_cast<double>(std::max<Ns>(pause.length(), 1));
    stacks.divide_host(call.row, pause, [&](Index stack, Ns ns, Sighting sighting) {
      tally.add(stack, scale * static_cast<double>(ns), sighting);
    });
  }
  if (change.blamed.empty() && change.blamed_pauses.empty()) {
    for (const Index node : change.affected)
      tally.add(part.stack(node), static_cast<double>(part.time(node).length()), Sighting::call);
  }
  return tally.origin();
}

Saving try_rule(const Rule& rule, const Baseline& baseline, Change& change) {
  rule.propose(baseline.part, change);
  return change.result() == nullptr || change.affected.empty() ? Saving() : baseline.saving_of(*change.result());
}

double total(std::span<const double> times) { return std::reduce(times.begin(), times.end()); }

/// Whether a tenth of the steps hold nearly all that is saved, so that its mean says nothing of a usual step.
bool is_of_few(std::vector<double> savings) {
  std::ranges::sort(savings, std::greater());
  return total(std::span(savings).first((savings.size() + 5) / 10)) > 0.9 * total(savings);
}

bool share_operations(const Finding& a, const Finding& b) {
  return std::ranges::any_of(a.operations, [&](Index row) { return std::ranges::binary_search(b.operations, row); });
}

}  // namespace

std::vector<Interval> Baseline::step_periods(const auto& end_of_node) const {
  std::vector<Ns> ends(steps_, kAllTime.start), earlier_ends = ends;
  for (const auto& [node, step] : steps_of_nodes_) {
    Ns& end = step >= 0 ? ends[step] : earlier_ends[kNone - step];
    end = std::max(end, end_of_node(node));
  }
  std::vector<Interval> periods;
  for (Index step = 1; step < steps_; ++step) {
    const Ns start = std::max(ends[step - 1], earlier_ends[step]);
    ends[step] = std::max(ends[step], start);
    periods.push_back({start, ends[step]});
  }
  return periods;
}

Baseline::Baseline(const ReplayedPart& replayed, Ns more_ns, const TimeSet& left_out)
    : part(replayed), schedule_(replay(part.graph)), more_ns_(more_ns), steps_(static_cast<Index>(part.step_count())) {
  const Timeline& timeline = part.run.timeline;
  Index open = 0;  // The first step that has not ended.
  for (Index node = 0; node < part.size() && steps_ > 0; ++node) {
    const Index row = part.row(node);
    if (timeline.stream_of(row).process != part.steps.front().process) continue;
    while (open < steps_ && part.steps[open].operations.back() < row) ++open;
    Index step = open;
    const auto has_begun = [&] { return step < steps_ && part.steps[step].operations.front() <= row; };
    while (has_begun() && !std::ranges::binary_search(part.steps[step].operations, row)) ++step;
    if (has_begun() || (step == open && open < steps_))
      steps_of_nodes_.emplace_back(node, has_begun() ? step : kNone - open);
  }
  for (const Interval period : step_periods([&](Index node) { return part.time(node).end; }))
    left_out_ns_.push_back(left_out.within(period));
}

std::vector<double> Baseline::step_times(const Schedule& schedule) const {
  std::vector<double> times;
  for (const Interval period : step_periods([&](Index node) { return schedule.ends[node]; }))
    times.push_back(static_cast<double>(std::max<Ns>(period.length() - left_out_ns_[times.size()], 0)));
  return times;
}

// A host that runs ahead hides time that is left out behind its queue, which saves nothing of the time that counts.
Ns Baseline::hidden_left_out_ns(const Schedule& schedule) const {
  Ns hidden = 0;
  for (std::size_t i = 0; const Interval period : step_periods([&](Index node) { return schedule.ends[node]; }))
    hidden += std::max<Ns>(left_out_ns_[i++] - period.length(), 0);
  return hidden;
}

Saving Baseline::saving_of(const Dependencies& changed) const {
  const Schedule after = replay(changed);
  const Ns hidden = std::max<Ns>(hidden_left_out_ns(after) - hidden_left_out_ns(schedule_), 0);
  Saving saving{.ns = std::clamp<Ns>(schedule_.time.end - after.time.end - hidden, 0, whole_ns())};
  saving.share = static_cast<double>(saving.ns) / static_cast<double>(whole_ns());
  if (steps_ < 2) return saving;
  std::vector<double> savings = step_times();
  const double before = total(savings);
  std::ranges::transform(savings, step_times(after), savings.begin(), std::minus());
  const double saved = std::max(total(savings), 0.0);
  saving.per_step_ns = std::llround(saved / (steps_ - 1));
  saving.step_share = saved / std::max(before, 1.0);
  saving.is_of_steps = 2 * *saving.per_step_ns * steps_ > saving.ns && saving.step_share >= kLeastSavingShare &&
                       !is_of_few(std::move(savings));
  return saving;
}

void add_findings(const Baseline& traced, const Baseline* untraced, const HostStacks& stacks,
                  const std::string& benchmark, RunExplanation& explanation) {
  Dependencies scratch;
  std::vector<Finding> sure, doubtful;
  for (const Rule& rule : kRules) {
    Change change(traced.part.graph, scratch);
    Finding finding{.rule = rule.name,
                    .benchmark = benchmark,
                    .traced = try_rule(rule, traced, change),
                    .at_most = rule.certainty != Certainty::estimate || change.at_most,
                    .at_least = change.at_least,
                    .title = rule.title,
                    .evidence = std::move(change.evidence),
                    .advice = std::move(change.advice)};
    if (finding.traced.ns == 0) continue;
    if (untraced != nullptr) {
      Change again(untraced->part.graph, scratch);
      finding.untraced = try_rule(rule, *untraced, again);
    }
    if (finding.saving().ns < kLeastSavingNs ||
        finding.saving().share < std::max(kLeastSavingShare, change.least_share))
      continue;
    finding.origin = origin_of_change(traced.part, stacks, change);
    locate_finding(traced.part, change.affected, finding);
    (rule.certainty == Certainty::hint ? explanation.hints
     : change.doubtful                 ? doubtful
                                       : sure)
        .push_back(std::move(finding));
  }
  // What may not apply at all gives way to what surely helps the same work.
  for (Finding& finding : doubtful) {
    const bool rivalled =
        std::ranges::any_of(sure, [&](const Finding& each) { return share_operations(finding, each); });
    (rivalled ? explanation.hints : explanation.findings).push_back(std::move(finding));
  }
  std::ranges::move(sure, std::back_inserter(explanation.findings));
}

}  // namespace gpuwork
