#include "reports/present/job_result.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/present/collective_tables.hpp"
#include "reports/present/job_tables.hpp"
#include "reports/present/summary_parts.hpp"
#include "reports/present/watch_text.hpp"
#include "reports/summary/job_json.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kJobRows = 5, kJobFindings = 3, kOddSentences = 2, kListedOddRanks = 10;

std::vector<Sentence> odd_sentences(const std::vector<OddRank>& ranks, std::size_t most) {
  std::vector<Sentence> sentences;
  std::vector<std::string> others;
  for (const OddRank& odd : ranks) {
    if (sentences.size() == most) {
      others.push_back(std::to_string(odd.rank));
      continue;
    }
    sentences.push_back(
        {fmt::format(
             fmt::runtime(odd.figure == RankFigure::compute
                              ? "Rank {} is odd: its kernels compute for {} a step, against a median of {} on {}."
                              : "Rank {} is odd: its step takes {}, against a median of {} on {}."),
             odd.rank, format_duration(odd.ns), format_duration(odd.usual_ns), counted(odd.peers, "rank")),
         Tone::strong});
  }
  if (others.empty()) return sentences;
  const std::size_t unlisted = others.size() - std::min(others.size(), kListedOddRanks);
  others.resize(others.size() - unlisted);
  sentences.push_back({fmt::format("Also odd: {} {}{}.", others.size() > 1 ? "ranks" : "rank", join(others, ", "),
                                   unlisted > 0 ? fmt::format(" and {} more", unlisted) : "")});
  return sentences;
}

/// Of the ranks with the most common bottleneck, the one with the median step.
std::string typical_sentence(const JobSummary& job) {
  std::map<Limiter, std::vector<std::tuple<double, std::int64_t, std::string_view>>> by_limit;
  for (const RankSummary& rank : job.ranks) {
    if (rank.bottleneck)
      by_limit[rank.bottleneck->limit].emplace_back(step_ns_of(rank).value_or(0), rank.rank, rank.bottleneck->text);
  }
  if (by_limit.empty()) return job.devices.empty() ? "This run holds no GPU work." : "";
  auto& alike = std::ranges::max_element(by_limit, {}, [](const auto& entry) { return entry.second.size(); })->second;
  std::ranges::sort(alike);
  const auto& [step_ns, rank, text] = alike[(alike.size() - 1) / 2];
  return fmt::format("The bottleneck is the same on {} of {}. On rank {}: {}", format_count(std::ssize(alike)),
                     counted(std::ssize(job.ranks), "rank"), rank, text);
}

std::string job_step_sentence(const JobSummary& job) {
  std::vector<double> steps;
  for (const RankSummary& rank : job.ranks) {
    if (const std::optional<double> ns = step_ns_of(rank)) steps.push_back(*ns);
  }
  if (steps.empty()) return "";
  const auto [least, most] = std::ranges::minmax(steps);
  return fmt::format("A traced step takes {} (median of {}, from {} to {}).", format_duration(median_of(steps)),
                     counted(std::ssize(steps), "rank"), format_duration(least), format_duration(most));
}

Prose job_opening(const JobSummary& job, const Document& document) {
  Prose prose{odd_sentences(job.odd_ranks, document.at_most(kOddSentences))};
  std::vector<Sentence>& sentences = prose.sentences;
  if (job.balance && job.balance->late) {
    Balance balance = *job.balance;
    for (DeviceLoad& load : balance.devices) load.rank = job.late_rank;
    sentences.insert(sentences.begin(), {late_sentence(job.outline, balance), Tone::strong});
  }
  if (sentences.empty() && job.collectives.missed.empty()) {
    sentences.push_back({job.balance && job.balance->collectives > 0
                             ? "No rank stands out as odd, and no single one as late."
                             : "No rank stands out as odd. Without collectives, none can be told to be late.",
                         Tone::strong});
  }
  sentences.push_back({typical_sentence(job)});
  sentences.push_back({job_step_sentence(job)});
  return prose;
}

Prose job_scope(const JobSummary& job) {
  std::int64_t replayed = 0;
  for (const RankSummary& rank : job.ranks) {
    if (rank.replay && !rank.replay->note.empty()) replayed = std::max(replayed, rank.replay->operations);
  }
  return {{{replayed == 0 ? ""
                          : fmt::format("A long rank's findings are of up to {} at the start of its steady state.",
                                        counted(replayed, "operation")),
            Tone::faint},
           {"The ranks were read one by one. `--merged` holds them all in memory, for findings across ranks and the "
            "other tables. A rank's own file shows its lines and advice.",
            Tone::faint}}};
}

Document job_document(const JobSummary& job, Depth depth, std::optional<std::size_t> most_rows) {
  Document document{.depth = depth};
  const Run& run = job.outline;
  const Summary summary{.complete = run.complete(),
                        .loss = run.loss,
                        .warnings = run.warnings,
                        .clocks = job.clocks,
                        .devices = job.devices,
                        .collectives = job.collectives};
  document.add(Topic::verdict, missed_collective_prose(job.collectives));
  add_stuck_work(document, run, job.stuck);
  document.add(Topic::verdict, job_opening(job, document));
  document.add(Topic::verdict, collective_prose(summary));
  add_run_heading(document, run, summary);
  const auto add = [&](Topic topic, Table table, std::size_t rows) {
    table.most_rows = document.at_most(most_rows.value_or(rows));
    document.add(topic, std::move(table));
  };
  add(Topic::figures, rank_table(job), kJobRows);
  add(Topic::changes, rank_finding_table(job), kJobFindings);
  add(Topic::kernels, job_kernel_table(job), kJobRows);
  add_whole_job(document, run, job.whole_job);
  document.add(Topic::more, collective_table(run, summary), Depth::full);
  document.add(Topic::more, job_scope(job));
  return document;
}

}  // namespace

Result result_of(const JobSummary& job, std::optional<std::size_t> most_rows) {
  return {.document = [&job, most_rows](Depth depth) { return job_document(job, depth, most_rows); },
          .json = [&job] { return job_json(job); },
          .table = [&job] { return rank_table(job); }};
}

Result with_odd_ranks(Result merged, const JobSummary& job) {
  merged.document = [&job, plain = std::move(merged.document)](Depth depth) {
    Document document = plain(depth);
    Prose odd{odd_sentences(job.odd_ranks, document.at_most(kOddSentences))};
    if (!odd.sentences.empty() && !document.sections.empty())
      document.sections.insert(document.sections.begin() + 1, {Topic::verdict, std::move(odd)});
    return document;
  };
  return merged;
}

}  // namespace gpuwork
