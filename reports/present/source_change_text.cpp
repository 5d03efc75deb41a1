#include "reports/present/source_change_text.hpp"

#include <fmt/core.h>

#include "reports/base/join.hpp"
#include "reports/base/kernel_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/present/source_words.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kChangedKernelWidth = 50;

/// The sides are shortened apart, since they may be two checkouts.
PathTails paths_of_side(const std::vector<SourceChange>& changes, bool of_base) {
  std::vector<std::string_view> paths;
  for (const SourceChange& change : changes) {
    for (const KernelCause& cause : change.causes) {
      if (change.slower() != of_base) paths.emplace_back(cause.where.file);
    }
    for (const TimedLinePair& pair : change.lines) {
      if (const auto& line = of_base ? pair.base : pair.changed) paths.emplace_back(line->where.file);
    }
  }
  return PathTails(std::move(paths));
}

struct SidePlaces {
  explicit SidePlaces(const std::vector<SourceChange>& changes)
      : base_tails(paths_of_side(changes, true)), new_tails(paths_of_side(changes, false)) {}

  [[nodiscard]] std::string in_base(const TimedLinePair& pair) const {
    return pair.base ? place_words(pair.base->where, base_tails) : "";
  }
  [[nodiscard]] std::string in_new(const TimedLinePair& pair) const {
    return pair.changed ? place_words(pair.changed->where, new_tails) : "";
  }

  PathTails base_tails, new_tails;
};

Cell line_figure_cell(const std::optional<TimedLine>& line) {
  if (!line) return {"none"};
  return line->ns ? duration_cell(line->ns) : percent_cell(line->share);
}

bool has_line_times(const TimedLinePair& pair) {
  return (pair.base && pair.base->ns) || (pair.changed && pair.changed->ns);
}

/// "k.cu:20 (was k.cu:17), 1.00 ms -> 2.00 ms"
std::string line_pair_text(const TimedLinePair& pair, const SidePlaces& places) {
  const std::string before = places.in_base(pair), after = places.in_new(pair);
  std::string place = after.empty() ? before + " of the base" : after;
  if (!before.empty() && !after.empty() && before != after) place += fmt::format(" (was {})", before);
  return fmt::format("{}, {} -> {}", place, line_figure_cell(pair.base).text, line_figure_cell(pair.changed).text);
}

std::string lines_sentence(const SourceChange& change, const std::string& kernel, const SidePlaces& places) {
  const std::string lines =
      join(transformed(change.lines, [&](const TimedLinePair& pair) { return line_pair_text(pair, places); }), "; ");
  const char* more = change.slower() ? "More" : "Less";
  const std::string figures =
      has_line_times(change.lines.front())
          ? fmt::format("{} time in {}, per launch: {}", more, kernel, lines)
          : fmt::format("{} of the time of {}, over all its sampled launches: {}", more, kernel, lines);
  return fmt::format("{}. A line may wait because of another's work{}", figures,
                     change.counted ? "." : "; the cause needs its instructions counted on both sides (--counters).");
}

}  // namespace

std::vector<std::string> source_change_sentences(const std::vector<SourceChange>& changes) {
  const SidePlaces places(changes);
  const KernelNames names(transformed(changes, [](const SourceChange& each) { return std::string_view(each.kernel); }));
  std::vector<std::string> sentences;
  for (const SourceChange& change : changes) {
    const std::string kernel = names.shorten(change.kernel, kChangedKernelWidth);
    const std::string of_row = change.benchmark.empty() ? kernel : fmt::format("{} of {}", kernel, change.benchmark);
    for (const KernelCause& cause : change.causes) {
      const char* what = words_of(cause.cause).what;
      sentences.push_back(change.slower() ? fmt::format("New cause in {}: {} at {}. Evidence: {}.", of_row, what,
                                                        place_words(cause.where, places.new_tails), cause.evidence)
                                          : fmt::format("No longer a cause in {}: {} at {} of the base.", of_row, what,
                                                        place_words(cause.where, places.base_tails)));
    }
    if (change.causes.empty())
      sentences.push_back(lines_sentence(change, has_line_times(change.lines.front()) ? of_row : kernel, places));
  }
  return sentences;
}

Table source_change_table(const std::vector<SourceChange>& changes) {
  using enum ColumnKind;
  Table table{.title = "Lines of kernels whose time changed most, per launch",
              .columns = {{"benchmark", name},
                          {"kernel", kernel},
                          {"line in base", name},
                          {"line", name},
                          {"base"},
                          {"new"},
                          {"when slower, waits mostly for", prose}},
              .key = "source-changes",
              .note = "A line may wait because of another's work."};
  const SidePlaces places(changes);
  bool has_shares = false;
  for (const SourceChange& change : changes) {
    for (const TimedLinePair& pair : change.lines) {
      const std::optional<TimedLine>& slow = change.slower() ? pair.changed : pair.base;
      has_shares = has_shares || !has_line_times(pair);
      table.rows.push_back({{has_line_times(pair) ? change.benchmark : ""},
                            {change.kernel},
                            {places.in_base(pair)},
                            {places.in_new(pair)},
                            line_figure_cell(pair.base),
                            line_figure_cell(pair.changed),
                            {slow ? stall_words(slow->stall) : ""}});
    }
  }
  if (has_shares) table.note += " A percentage is of all the kernel's sampled launches.";
  return table;
}

}  // namespace gpuwork
