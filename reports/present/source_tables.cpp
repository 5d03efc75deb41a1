#include "reports/present/source_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/kernel_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/path_tails.hpp"
#include "reports/base/quantity.hpp"
#include "reports/explain/findings.hpp"
#include "reports/present/roofline_tables.hpp"
#include "reports/present/source_words.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kBriefLinesOfAKernel = 2, kCauseNameWidth = 50;

PathTails source_paths(const Summary& summary) {
  auto paths =
      transformed(summary.source_lines, [](const SourceLine& line) { return std::string_view(line.where.file); });
  for (const KernelRoofline& kernel : summary.qualification.roofline.kernels) {
    for (const KernelCause& cause : kernel.causes) paths.emplace_back(cause.where.file);
  }
  return PathTails(std::move(paths));
}

void add_place_columns(Table& table) {
  table.columns.insert(
      table.columns.end(),
      {{"", ColumnKind::name, "file"}, {"", ColumnKind::number, "line"}, {"", ColumnKind::number, "offset"}});
}

void add_place_cells(const SourcePlace& where, std::vector<Cell>& row) {
  row.insert(row.end(), {{where.file}, count_cell(where.line), count_cell(where.offset)});
}

using CauseOfKernel = std::pair<const KernelRoofline*, const KernelCause*>;

/// The kernels that have the most to gain come first.
std::vector<CauseOfKernel> causes_in(const Summary& summary) {
  std::vector<CauseOfKernel> causes;
  for (const KernelRoofline& kernel : summary.qualification.roofline.kernels) {
    for (const KernelCause& cause : kernel.causes) causes.emplace_back(&kernel, &cause);
  }
  std::ranges::stable_sort(causes, std::greater{}, [](const CauseOfKernel& each) {
    return each.first->total_ns * each.first->causes.front().most_gain;
  });
  return causes;
}

List cause_list(const Summary& summary, std::size_t most, bool only_first) {
  const PathTails tails = source_paths(summary);
  std::vector<CauseOfKernel> causes = causes_in(summary);
  const KernelNames short_names(
      transformed(causes, [](const CauseOfKernel& each) { return std::string_view(each.first->kernel); }));
  const std::size_t all = causes.size();
  if (only_first) std::erase_if(causes, [](const auto& each) { return each.second != each.first->causes.data(); });
  causes.resize(std::min(causes.size(), most));
  List list{"Why kernels are slow"};
  for (const auto& [kernel, cause] : causes) {
    std::string name = short_names.shorten(kernel->kernel, kCauseNameWidth);
    if (kernel->shares_name) name += fmt::format(" ({})", launch_cell(kernel->shape, kernel->variant).text);
    if (!kernel->benchmark.empty()) name += " in " + kernel->benchmark;
    const auto [what, advice] = words_of(cause->cause);
    list.items.push_back(
        {.sentences = {{fmt::format("{}: {} at {}. Mending that saves at most {} of its {}.", name, what,
                                    place_words(cause->where, tails), format_percent(cause->most_gain),
                                    format_duration(kernel->time_ns)),
                        Tone::strong},
                       {fmt::format("Evidence: {}.", cause->evidence)},
                       {advice}},
         .link = Hyperlink{LinkKind::operations, kernel->kernel}});
  }
  if (causes.size() < all)
    list.items.push_back({{{fmt::format("{} more: --table causes", all - causes.size()), Tone::faint}}});
  return list;
}

/// Numbers the different code of each name, from 1. Empty where a name has only one.
class CodeLabels {
 public:
  explicit CodeLabels(const std::vector<SourceLine>& lines) {
    for (const SourceLine& line : lines) {
      std::vector<std::int64_t>& modules = modules_[line.kernel];
      if (modules.empty() || modules.back() != line.module) modules.push_back(line.module);
    }
  }

  std::string operator()(const SourceLine& line) const {
    const std::vector<std::int64_t>& modules = modules_.at(line.kernel);
    if (modules.size() == 1) return "";
    return fmt::format("{} of {}", std::ranges::find(modules, line.module) - modules.begin() + 1, modules.size());
  }

 private:
  std::map<std::string_view, std::vector<std::int64_t>> modules_;
};

Table table_of_source(const Summary& summary, std::size_t most_kernels, std::size_t most_lines,
                      const std::set<std::string_view>& left_out = {}) {
  using enum ColumnKind;
  Table table{.title = "Where kernels wait",
              .columns = {{"Kernel", kernel, "kernel"},
                          {"Code", word, "code"},
                          {"Line", name, "where"},
                          {"Share", number, "share"},
                          {.title = "Samples", .key = "samples", .least = Depth::full},
                          {"Waits most for", prose, "waits_for"},
                          {"", word, "stall"}},
              .key = "source"};
  add_place_columns(table);
  const PathTails tails = source_paths(summary);
  const CodeLabels labels(summary.source_lines);
  const SourceLine* last = nullptr;
  std::size_t kernels = 0, lines = 0;
  for (const SourceLine& line : summary.source_lines) {
    if (left_out.contains(line.kernel)) continue;
    if (last == nullptr || last->kernel != line.kernel || last->module != line.module) {
      if (kernels++ == most_kernels) break;
      lines = 0;
    }
    last = &line;
    if (lines++ >= most_lines) continue;
    table.rows.push_back({{line.kernel},
                          {labels(line)},
                          {place_words(line.where, tails)},
                          percent_cell(line.share),
                          count_cell(line.samples),
                          {fmt::format("{} ({})", stall_words(line.stall),
                                       format_percent(static_cast<double>(line.stalls.at(line.stall)) /
                                                      static_cast<double>(line.samples)))},
                          {line.stall}});
    add_place_cells(line.where, table.rows.back());
    if (!line.where.line) table.note = "Build with nvcc -lineinfo to get lines in place of offsets.";
  }
  return table;
}

}  // namespace

Table source_line_table(const Run& /*run*/, const Summary& summary) {
  return table_of_source(summary, kAllRows, kAllRows);
}

Table cause_table(const Run& /*run*/, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Causes",
              {{"Benchmark", name, "benchmark"},
               {"Kernel", kernel, "kernel"},
               {"Launch", word, "launch"},
               {"Cause", word, "cause"},
               {"Line", name, "where"},
               {"Share", number, "share"},
               {"Most gain", number, "most_gain"},
               {"Evidence", prose, "evidence"}}};
  add_place_columns(table);
  const PathTails tails = source_paths(summary);
  for (const auto& [of, cause] : causes_in(summary)) {
    table.rows.push_back({{of->benchmark},
                          {of->kernel},
                          of->shares_name ? launch_cell(of->shape, of->variant) : Cell{},
                          {std::string(name_of(cause->cause))},
                          {place_words(cause->where, tails)},
                          percent_cell(cause->share),
                          percent_cell(cause->most_gain),
                          {cause->evidence}});
    add_place_cells(cause->where, table.rows.back());
  }
  return table;
}

std::string best_cause_sentence(const Summary& summary) {
  const std::vector<CauseOfKernel> causes = causes_in(summary);
  if (causes.empty()) return "";
  const auto [kernel, cause] = causes.front();
  double all_ns = 0;
  for (const KernelRoofline& each : summary.qualification.roofline.kernels) {
    if (each.benchmark == kernel->benchmark && each.variant == 0) all_ns += each.total_ns;
  }
  const double share = kernel->total_ns * cause->most_gain / std::max(all_ns, 1.0);
  if (share < kLeastSavingShare) return "";
  std::string_view what = words_of(cause->cause).what;
  if (what.starts_with("a ")) what.remove_prefix(2);
  return fmt::format("Best change in a kernel{}: mend the {} at {}; it saves at most {} of the kernels' time.",
                     kernel->benchmark.empty() ? "" : " of " + kernel->benchmark, what,
                     place_words(cause->where, source_paths(summary)), format_percent(share));
}

void add_source(Document& document, const Run& run, const Summary& summary, std::size_t most_rows) {
  const bool brief = document.depth == Depth::brief;
  document.add(Topic::verdict, cause_list(summary, most_rows, brief));
  const bool counted = std::ranges::any_of(run.counters, [](const KernelCounters& each) { return !each.code.empty(); });
  // A line that waits may be the victim of another, so beside a cause it would only mislead.
  std::set<std::string_view> explained;
  for (const auto& [kernel, cause] : causes_in(summary)) {
    if (brief) explained.insert(kernel->kernel);
  }
  Table table = table_of_source(summary, most_rows, document.at_most(kBriefLinesOfAKernel), explained);
  table.note = std::string(counted ? "A line may wait because of another's work."
                                   : "A line may wait because of another's work; add --counters to find the cause.") +
               (table.note.empty() ? "" : " " + table.note);
  document.add(Topic::kernels, std::move(table));
}

}  // namespace gpuwork
