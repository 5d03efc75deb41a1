// A comparison for people. When brief, it lists only the rows that stand out in a long table, and cuts long lists.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/date.hpp"
#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/present/comparison_lead.hpp"
#include "reports/present/digest.hpp"
#include "reports/present/documents.hpp"
#include "reports/present/line_change_text.hpp"
#include "reports/present/roofline_tables.hpp"
#include "reports/present/source_change_text.hpp"
#include "reports/present/verdict_words.hpp"

namespace gpuwork {
namespace {

/// Up to this many rows are shown whole. It also keeps a brief one within the 65,536 characters of a GitHub comment.
constexpr std::size_t kShortComparison = 40;
constexpr std::size_t kShortList = 12;

Tone tone_of_row(const ComparedMetric& row) {
  if (row.fails) return Tone::bad;
  if (row.verdict == Verdict::faster && row.cause != Cause::machine) return Tone::good;
  return row.verdict == Verdict::same ? Tone::faint : Tone::warning;
}

Hyperlink link_to_measurement(MeasurementKind kind, const std::string& name, const std::string& base_name = "") {
  return {kind == MeasurementKind::kernel ? LinkKind::operations : LinkKind::ranges, name,
          base_name == name ? "" : base_name};
}

Cell interval_cell(const ComparedMetric& row) {
  if (!row.ratio) return {};
  const auto [low, high] = row.interval.value_or(std::array{*row.ratio, *row.ratio});
  std::vector<std::string> remarks{fmt::format("Runs: {} and {}", row.base_runs, row.new_runs),
                                   row.threshold ? "threshold " + format_percent(*row.threshold) : "",
                                   reason_text(row, row.changes)};
  std::erase(remarks, "");
  return linked({.text = interval_text(row), .figures = {*row.ratio, low, high, row.threshold.value_or(0)}},
                {.name = join(remarks, "; ")});
}

Table verdict_table(const MetricList& rows) {
  using enum ColumnKind;
  Table table{.columns = {{"name", group},
                          {"metric", word},
                          {"base", number, "base_ns"},
                          {"new", number, "new_ns"},
                          {"change", number, "ratio"},
                          {"interval", interval},
                          {"verdict", word}},
              .key = "times"};
  const bool only_real_time =
      std::ranges::all_of(rows, [](const ComparedMetric* row) { return row->metric == metric::kRealTime; });
  for (const ComparedMetric* row : rows) {
    table.rows.push_back(
        {linked({measurement_label(row->name, row->kind)}, link_to_measurement(row->kind, row->name, row->base_name)),
         {only_real_time ? "" : metric_label(row->metric)},
         duration_cell(row->base_ns),
         duration_cell(row->new_ns),
         {.text = row->ratio ? change_text(*row->ratio) : "", .value = row->ratio},
         interval_cell(*row),
         {row->has_no_time() ? "failed" : verdict_text(*row), tone_of_row(*row)}});
  }
  return table;
}

Table other_rows_table(const Comparison& comparison, const Digest& digest) {
  const std::size_t left_out = comparison.rows.size() - digest.notable.size();
  Table table{
      .title = fmt::format("{} {} rows, which --all lists", digest.notable.empty() ? "All" : "The other", left_out),
      .columns = {{"rows", ColumnKind::word}}};
  for (const std::string_view verdict : kNames<Verdict>) table.columns.push_back({std::string(verdict)});
  table.columns.push_back({"could be slower by"});
  for (const MetricGroup& group : digest.rest) {
    std::vector<Cell>& cells = table.rows.emplace_back();
    cells.push_back({group.metric.empty() ? fmt::format("of {}s", name_of(group.kind)) : metric_label(group.metric)});
    for (const std::int64_t count : group.counts) cells.push_back(count > 0 ? count_cell(count) : Cell{});
    cells.push_back({group.worst_unclear > 1.0 ? change_text(*group.worst_unclear) : ""});
  }
  return table;
}

Table exact_change_table(const Comparison& comparison, std::size_t most_rows) {
  Table table{.title = "Exact changes",
              .columns = {{"in", ColumnKind::name},
                          {"work", ColumnKind::kernel},
                          {"change", ColumnKind::prose},
                          {"base"},
                          {"new"}},
              .most_rows = most_rows,
              .key = "exact-changes"};
  for (const ExactChange& change : comparison.exact_changes) {
    table.rows.push_back({{measurement_label(change.name, change.kind)},
                          change.kind == MeasurementKind::benchmark
                              ? linked({change.work.name}, link_to_measurement(change.kind, change.name))
                              : Cell{change.work.name},
                          {change.text},
                          duration_cell(change.base_ns),
                          duration_cell(change.new_ns)});
  }
  return table;
}

/// "transfer/upload/pinned/4096": the values are what tells rows apart.
std::string without_param_names(std::string name) {
  for (std::size_t colon = 0; (colon = name.find(':', name.find('/', colon))) != std::string::npos;) {
    const std::size_t first = name.rfind('/', colon) + 1;
    name.erase(first, colon + 1 - first);
    colon = first;
  }
  return name;
}

void add_hardware(Document& document, const HardwareComparison& hardware, std::size_t most_rows) {
  using enum ColumnKind;
  const auto benchmark_cell = [](const std::string& row) {
    return linked({without_param_names(row)}, {LinkKind::ranges, row});
  };
  const auto factor_cell = [](double factor) { return Cell{.text = fmt::format("{:.2f}x", factor), .value = factor}; };
  Table speedups{.title = "Speed-ups against the ratio of the two GPUs' limits",
                 .columns = {{"benchmark", name},
                             {"kernel", kernel},
                             {"launch", word},
                             {"speed-up"},
                             {"limit"},
                             {"of", word},
                             {"result", prose}},
                 .key = "speedups"};
  for (const Speedup& row : hardware.speedups) {
    const std::string result = row.reason.empty() ? "lags" : "lags: " + row.reason;
    speedups.rows.push_back({benchmark_cell(row.benchmark),
                             {row.kernel},
                             launch_cell(row.shape),
                             factor_cell(row.speedup),
                             factor_cell(row.limit_ratio),
                             {row.limit},
                             {row.lags ? result : "", Tone::warning}});
  }
  Table counters{
      .title = "Counters that changed, per launch",
      .columns = {{"benchmark", name}, {"kernel", kernel}, {"launch", word}, {"counter", name}, {"base"}, {"new"}},
      .most_rows = most_rows,
      .key = "counter-changes"};
  for (const CounterChange& change : hardware.counter_changes) {
    counters.rows.push_back({benchmark_cell(change.benchmark),
                             {change.kernel},
                             launch_cell(change.shape),
                             {change.counter},
                             number_cell(change.base),
                             number_cell(change.changed)});
  }
  document.add(Topic::hardware, std::move(speedups));
  document.add(Topic::hardware, std::move(counters));
}

/// Only of the measurements that are shown, and that have both transfers and kernels.
Table transfer_share_table(const Comparison& comparison, const MetricList& rows, std::size_t most_rows) {
  std::set<std::string_view> names;
  for (const ComparedMetric* row : rows) names.insert(row->name);
  Table table{.title = "Share of transfer (not gated)",
              .columns = {{"name", ColumnKind::name}, {"base"}, {"new"}},
              .most_rows = most_rows,
              .key = "transfer-shares"};
  for (const auto& [name, base, changed] : comparison.transfer_shares) {
    if (names.contains(name) && (base.value_or(1) != 1 || changed.value_or(1) != 1)) {
      table.rows.push_back({{name}, percent_cell(base), percent_cell(changed)});
    }
  }
  return table;
}

Table difference_table(const Comparison& comparison, std::size_t most_rows) {
  Table table{.title = "Machines and settings that differ",
              .columns = {{"what", ColumnKind::name}, {"base", ColumnKind::prose}, {"new", ColumnKind::prose}},
              .most_rows = most_rows,
              .key = "differences"};
  const auto cell = [](const std::string& value) { return Cell{value.empty() ? "none" : value}; };
  for (const auto& [what, base, changed] : comparison.differences) {
    table.rows.push_back({{what}, cell(base), cell(changed)});
  }
  return table;
}

std::string side_text(const ComparedSide& side) {
  std::string text = counted(side.runs, "run");
  if (side.commit) text += " of " + commit_label(side.commit);
  if (side.start_unix_ns) text += " at " + format_date(*side.start_unix_ns);
  return text;
}

/// Why a row's times are not those that `show` gives for it.
std::string times_text(const Comparison& comparison) {
  std::string traced = comparison.changed.source == "record" ? " Times are as traced, with the tracer's own cost." : "";
  if (comparison.base.runs < 2 && comparison.changed.runs < 2) return traced;
  return fmt::format("{} {} are geometric means over the runs, whereas `show` gives medians{}.", traced,
                     traced.empty() ? "Times" : "They",
                     comparison.changed.source == "bench" ? ", and the untraced wall time" : "");
}

std::vector<List> comparison_reasons(const Comparison& comparison, const Run& base, const Run& changed,
                                     std::size_t most) {
  std::vector<std::string> failing;
  std::vector<std::string> others;
  // A time that only sums up the one before it joins its item.
  const ComparedMetric* previous = nullptr;
  for (const ComparedMetric& row : comparison.rows) {
    // Between two GPU models the speed-ups say it better.
    const bool has_news = row.moved() && row.kind != MeasurementKind::phase && !row.restates &&
                          comparison.hardware.speedups.empty() && !reason_text(row, row.changes).empty();
    if (!row.fails && !row.accepted && !has_news) continue;
    std::vector<std::string>& items = row.fails ? failing : others;
    const bool follows = previous != nullptr && previous->name == row.name && previous->fails == row.fails &&
                         previous->verdict == row.verdict && previous->cause == row.cause;
    if (follows && row.ratio && (is_host_time(row.metric) || row.metric == metric::kTransferCost)) {
      items.back() += fmt::format("; {} {}", metric_label(row.metric), change_words(*row.ratio));
    } else {
      items.push_back(row_sentence(row));
    }
    previous = &row;
  }
  return {list_of(failing, Tone::plain, most),
          list_of(line_change_sentences(comparison.line_changes, base, changed), Tone::strong, most),
          list_of(source_change_sentences(comparison.source_changes), Tone::strong, most),
          list_of(comparison.failures, Tone::plain, most),
          list_of(comparison.obstacles, Tone::warning, most),
          list_of(others, Tone::faint, most),
          list_of(unsettled_sentences(comparison), Tone::warning),
          list_of(comparison.notes, Tone::warning, most)};
}

}  // namespace

Document document_of(const Comparison& comparison, const Run& base, const Run& changed, Depth depth) {
  Document document{.depth = depth, .title = "Comparison"};
  const std::size_t most = document.at_most(kShortList);
  document.conclusion = {headline_of(comparison.exit_code(), headline(comparison)),
                         comparison_reasons(comparison, base, changed, most)};
  Digest digest = digest_of(comparison, document.at_most(kShortComparison));
  MetricList& rows = digest.notable;
  if (depth == Depth::appendix) sort_by_urgency(comparison, rows);
  const std::string sides =
      fmt::format("Base: {}. New: {}.{}{}", side_text(comparison.base), side_text(comparison.changed),
                  comparison.in_turns ? " They ran in turns." : "", rows.empty() ? "" : times_text(comparison));
  const auto add_note = [&](Topic topic, const std::string& text, Depth least) {
    document.add(topic, Prose{{{text, Tone::faint}}}, least);
  };
  Prose lead;
  for (const std::string& sentence : lead_sentences(comparison))
    lead.sentences.push_back({sentence, lead.sentences.empty() ? Tone::strong : Tone::plain});
  document.add(Topic::verdict, std::move(lead));
  add_note(Topic::verdict, sides, Depth::brief);
  document.add(Topic::times, verdict_table(rows));
  if (!rows.empty()) {
    add_note(
        Topic::times,
        "Right is slower. A row has changed only if its whole interval lies outside the grey band of its threshold.",
        Depth::appendix);
  }
  document.add(Topic::times, other_rows_table(comparison, digest));
  document.add(Topic::exact_changes, exact_change_table(comparison, most));
  add_hardware(document, comparison.hardware, most);
  document.add(Topic::lines, source_change_table(comparison.source_changes), Depth::full);
  if (base.timeline != Timeline{} || changed.timeline != Timeline{}) {
    add_note(Topic::timeline,
             "Both are on one scale and move together. 0 is each run's first GPU work, or what was chosen in a table.",
             Depth::appendix);
    document.add(Topic::timeline, Timelines{.runs = {&base, &changed}, .code = comparison.code}, Depth::appendix);
  }
  document.add(Topic::more, transfer_share_table(comparison, rows, most));
  document.add(Topic::machine, difference_table(comparison, most));
  return document;
}

}  // namespace gpuwork
