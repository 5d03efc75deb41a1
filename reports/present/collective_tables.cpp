#include "reports/present/collective_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kMostAbsentRanks = 4, kMostMissedCollectives = 2;
/// Collectives that take less of a GPU's span get no sentence.
constexpr double kCollectivesWorthMentioning = 0.05;

Cell gigabytes_cell(std::optional<double> rate) {
  return number_cell(rate ? std::optional(*rate / 1e9) : std::nullopt);
}

/// The oldest traces have only the list of a group's members.
const std::string& group_title(const auto& row) { return row.group.empty() ? row.members : row.group; }

bool lacks_ranks(const CollectiveTotal& total) { return total.ranks && total.traced_ranks < *total.ranks; }

std::string absent_ranks_text(const std::vector<std::int64_t>& ranks) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < std::min(ranks.size(), kMostAbsentRanks); ++i) words.push_back(std::to_string(ranks[i]));
  if (ranks.size() == 1) return "Rank " + words.front();
  if (ranks.size() > words.size()) words.push_back(fmt::format("{} more", ranks.size() - words.size()));
  const std::string last = words.back();
  words.pop_back();
  return fmt::format("Ranks {} and {}", join(words, ", "), last);
}

std::string missed_sentence(const MissedCollective& missed) {
  return fmt::format("{} never reached collective {} ({}) of group {}{}; {} waited there for at least {}.",
                     absent_ranks_text(missed.absent_ranks), missed.sequence, name_of(missed.kind), group_title(missed),
                     missed.held_elsewhere ? ", while waiting in another group" : "",
                     counted(missed.waiting_ranks, "rank"), format_duration(static_cast<double>(missed.waited_ns)));
}

}  // namespace

Table collective_table(const Run& /*run*/, const Summary& summary) {
  Table table{"Collectives, timed from the last rank's arrival",
              {{"Group", ColumnKind::name, "group"},
               {"", ColumnKind::word, "members"},
               {"Kind", ColumnKind::word, "kind"},
               {.title = "Ranks", .key = "ranks"},
               {.key = "traced_ranks"},
               {.title = "Count", .key = "count"},
               {.title = "Bytes", .key = "bytes"},
               {.title = "Time", .key = "time_ns"},
               {.title = "Waiting", .key = "waiting_ns"},
               {.title = "Alg. GB/s", .key = "algorithm_gb_per_second"},
               {.title = "Bus GB/s", .key = "bus_gb_per_second"}}};
  for (const CollectiveTotal& row : summary.collectives.totals) {
    table.rows.push_back({{group_title(row)},
                          {row.members},
                          {std::string(name_of(row.kind))},
                          count_cell(row.ranks),
                          count_cell(row.traced_ranks),
                          count_cell(row.count),
                          bytes_cell(row.bytes),
                          duration_cell(row.time_ns),
                          duration_cell(row.waiting_ns),
                          gigabytes_cell(row.algorithm_bytes_per_second),
                          gigabytes_cell(row.bus_bytes_per_second)});
    if (lacks_ranks(row))
      table.note = "Some ranks have no trace, so the times may hold waiting, and the rates may be higher.";
  }
  return table;
}

Prose missed_collective_prose(const JobCollectives& collectives) {
  Prose prose;
  for (const MissedCollective& missed : collectives.missed) {
    // A rank that waits for one that is already named is no news.
    const bool follows = missed.held_elsewhere && !collectives.missed.front().held_elsewhere;
    if (follows || prose.sentences.size() == kMostMissedCollectives) break;
    prose.sentences.push_back({missed_sentence(missed), Tone::bad});
  }
  return prose;
}

Prose collective_prose(const Summary& summary) {
  const std::vector<CollectiveTotal>& totals = summary.collectives.totals;
  if (totals.empty() || summary.devices.empty()) return {};
  const CollectiveTotal& most = totals.front();
  const Ns span = std::ranges::max_element(summary.devices, {}, &DeviceSummary::span_ns)->span_ns;
  if (!most.bus_bytes_per_second ||
      static_cast<double>(most.time_ns) < kCollectivesWorthMentioning * static_cast<double>(span))
    return {};
  return {{{fmt::format("{} in group {} takes {} in all, at a bus bandwidth of {}{} GB/s.", name_of(most.kind),
                        group_title(most), format_duration(static_cast<double>(most.time_ns)),
                        lacks_ranks(most) ? "at least " : "", format_number(*most.bus_bytes_per_second / 1e9))}}};
}

}  // namespace gpuwork
