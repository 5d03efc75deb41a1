#include "reports/present/job_tables.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/present/timeline_tables.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kMostNamedRanks = 3;

struct RuleAcrossRanks {
  std::string title;
  bool at_most = false;
  std::vector<std::string> ranks;
  std::vector<double> shares;
};

std::vector<Cell> rank_row(const RankSummary& rank, const std::string& remark) {
  const Tone tone = remark.empty() ? Tone::plain : Tone::warning;
  return {{std::to_string(rank.rank), tone, static_cast<double>(rank.rank)},
          {rank.host},
          {remark, tone},
          count_cell(rank.steps ? rank.steps->count : 0),
          duration_cell(step_ns_of(rank)),
          duration_cell(rank.step_compute_ns),
          duration_cell(rank.waited_ns),
          duration_cell(rank.held_up_ns),
          {rank.bottleneck ? std::string(name_of(rank.bottleneck->limit)) : ""},
          {rank.findings.empty() ? "" : rank.findings.front().rule}};
}

}  // namespace

Table rank_table(const JobSummary& job) {
  using enum ColumnKind;
  Table table{.title = "Ranks",
              .columns = {{"Rank", number, "rank"},
                          {"Host", name, "host"},
                          {"Note", word, "note"},
                          {.title = "Steps", .key = "steps", .least = Depth::full},
                          {"Step", number, "step_ns"},
                          {"Compute", number, "step_compute_ns"},
                          {"Waited", number, "waited_ns"},
                          {"Held up", number, "held_up_ns"},
                          {"Limit", word, "limit"},
                          {"Best change", word, "rule"}},
              .key = "ranks"};
  std::map<std::int64_t, std::vector<std::string>> remarks;
  if (job.late_rank) remarks[*job.late_rank].emplace_back("late");
  for (const OddRank& odd : job.odd_ranks) remarks[odd.rank].emplace_back("odd");
  for (const RankSummary& rank : job.ranks) {
    if (!rank.complete) remarks[rank.rank].emplace_back("incomplete");
  }
  auto order = transformed(job.ranks, [](const RankSummary& rank) { return &rank; });
  std::ranges::stable_sort(order, std::greater<>(), [&](const RankSummary* rank) {
    const bool has_remark = remarks.contains(rank->rank);
    return std::tuple(rank->rank == job.late_rank, has_remark && rank->complete, has_remark,
                      rank->held_up_ns.value_or(0));
  });
  for (const RankSummary* rank : order) table.rows.push_back(rank_row(*rank, join(remarks[rank->rank], ", ")));
  return table;
}

Table rank_finding_table(const JobSummary& job) {
  using enum ColumnKind;
  std::map<std::string, RuleAcrossRanks> by_rule;
  for (const RankSummary& rank : job.ranks) {
    for (const Finding& finding : rank.findings) {
      RuleAcrossRanks& rule = by_rule[finding.rule];
      rule.title = finding.title + " [" + finding.rule + "]";
      rule.at_most = rule.at_most || finding.at_most;
      rule.ranks.push_back(std::to_string(rank.rank));
      rule.shares.push_back(finding.saving().share);
    }
  }
  auto rules = transformed(by_rule, [](const auto& entry) { return entry.second; });
  std::ranges::stable_sort(rules, std::greater<>(), [](const RuleAcrossRanks& rule) {
    return std::reduce(rule.shares.begin(), rule.shares.end());
  });
  Table table{.title = "Findings, with each rank replayed alone",
              .columns = {{"Change", prose, "change"}, {"Applies to", word, "ranks"}, {"Median saving", word, "share"}},
              .key = "findings"};
  for (const RuleAcrossRanks& rule : rules) {
    const std::string ranks = rule.ranks.size() > kMostNamedRanks
                                  ? counted(std::ssize(rule.ranks), "rank")
                                  : (rule.ranks.size() > 1 ? "ranks " : "rank ") + join(rule.ranks, ", ");
    table.rows.push_back(
        {{rule.title}, {ranks}, {(rule.at_most ? "at most " : "") + format_percent(median_of(rule.shares))}});
  }
  return table;
}

Table job_kernel_table(const JobSummary& job) {
  using enum ColumnKind;
  Table table{
      .title = job.whole_job ? "Kernels of all ranks, in the last seconds" : "Kernels of all ranks, in the whole run",
      .columns = {{"Kernel", kernel, "name"},
                  {"Count", number, "count"},
                  {"Total", number, "total_ns"},
                  {"Share", share, "share"},
                  {"Max", number, "max_ns"}},
      .key = "kernels"};
  double all = 0;
  for (const auto& [kernel_name, total] : job.kernels) all += static_cast<double>(total.total_ns);
  for (const auto& [kernel_name, total] : job.kernels) {
    if (total.scaled) table.note = kScaledKernelsNote;
    table.rows.push_back({{kernel_name},
                          count_cell(total.count),
                          duration_cell(total.total_ns),
                          percent_cell(static_cast<double>(total.total_ns) / std::max(all, 1.0)),
                          duration_cell(total.max_ns)});
  }
  return table;
}

}  // namespace gpuwork
