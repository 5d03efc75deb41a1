#include "reports/gate/kernel_line_pairs.hpp"

#include <algorithm>
#include <set>

#include "reports/base/lists.hpp"
#include "reports/base/path_tails.hpp"
#include "reports/gate/line_pairs.hpp"

namespace gpuwork {
namespace {

/// Longer files are paired only by their lines' equal numbers of instructions.
constexpr std::size_t kMostLinesInOrder = 1000;
/// Evidence for a pair, in units of an equal number of instructions: that it has moved as far as the pair before it,
/// at most that its numbers are alike, and that it fits the order at all.
constexpr double kMovedAlike = 0.6, kNumbersAlike = 0.6, kFitsOrder = 0.1;

using LinesOfFile = std::vector<const KernelLines::value_type*>;

std::map<std::string_view, LinesOfFile> lines_by_file(const KernelLines& lines) {
  const PathTails tails(transformed(lines, [](const auto& line) { return std::string_view(line.first.file); }));
  std::map<std::string_view, LinesOfFile> files;
  for (const auto& line : lines) files[tails(line.first.file)].push_back(&line);
  return files;
}

double likeness_of(const KernelLine& a, const KernelLine& b) {
  const auto [fewer, more] = std::minmax(a.instructions, b.instructions);
  const double ratio = static_cast<double>(fewer) / static_cast<double>(more);
  return fewer == more ? 1 : kFitsOrder + kNumbersAlike * ratio * ratio;
}

/// A chain of pairs, by the position of its last in the table of all pairs.
struct PairChain {
  double evidence = 0;
  Index last = kNone;

  auto operator<=>(const PairChain&) const = default;
};

/// The pairs with the most evidence that keep the lines' order. A line's time is no evidence, since one fault makes
/// many lines wait.
void pair_in_order(const LinesOfFile& base, const LinesOfFile& changed, PlacePairs& pairs) {
  const std::size_t width = changed.size();
  std::vector<Index> previous(base.size() * width);
  // The best chains within the first lines of both sides, and those whose last pair has moved by a certain distance.
  std::vector<PairChain> above(width + 1), row(width + 1);
  std::map<std::int64_t, PairChain> by_shift{{0, {}}};
  for (std::size_t i = 0; i < base.size(); ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      const std::int64_t shift = changed[j]->first.line.value_or(0) - base[i]->first.line.value_or(0);
      PairChain before = above[j];
      if (const auto alike = value_at(by_shift, shift))
        before = std::max(before, PairChain{alike->evidence + kMovedAlike, alike->last});
      previous[i * width + j] = before.last;
      const PairChain chain{before.evidence + likeness_of(base[i]->second, changed[j]->second),
                            static_cast<Index>(i * width + j)};
      by_shift[shift] = chain;
      row[j + 1] = std::max({chain, row[j], above[j + 1]});
    }
    above = row;
  }
  for (Index pair = row.back().last; pair != kNone; pair = previous[pair])
    pairs[changed[pair % width]->first] = base[pair / width]->first;
}

/// As for the host's lines, with the number of instructions as a line's work.
PlacePairs pair_equal_lines(const KernelLines& base, const KernelLines& changed) {
  const auto as_work = [](const KernelLines::value_type& line) {
    return LineWork{.where = {line.first.file, line.first.line.value_or(0)},
                    .mean = {.operation_count = 1, .gpu_ns = 1},
                    .works = {{std::to_string(line.second.instructions), {1, 1}}}};
  };
  const std::vector<LineWork> before = transformed(base, as_work), after = transformed(changed, as_work);
  const auto place = [](const LineWork& line) { return SourcePlace{line.where.file, line.where.line}; };
  PlacePairs pairs;
  for (std::size_t i = 0; const LinePair& pair : pair_lines(before, after)) {
    if (pair.base != kNone) pairs[place(after[i])] = place(before[pair.base]);
    ++i;
  }
  std::erase_if(pairs, [&](const auto& pair) {
    return changed.at(pair.first).instructions != base.at(pair.second).instructions;
  });
  return pairs;
}

/// Adds the lines that have changed places, or files. Numbers are often equal by chance, so pairs in order give way
/// only if both of their lines find an equal.
void pair_out_of_order(KernelLines base, KernelLines changed, PlacePairs& pairs) {
  for (const auto& [after, before] : pairs) {
    if (changed.at(after).instructions != base.at(before).instructions) continue;
    changed.erase(after);
    base.erase(before);
  }
  const PlacePairs moved = pair_equal_lines(base, changed);
  std::set<SourcePlace> moved_from, taken;
  for (const auto& [after, before] : moved) moved_from.insert(before);
  std::erase_if(pairs,
                [&](const auto& pair) { return moved.contains(pair.first) && moved_from.contains(pair.second); });
  for (const auto& [after, before] : pairs) taken.insert(before);
  for (const auto& [after, before] : moved) {
    if (!taken.contains(before)) pairs.try_emplace(after, before);
  }
}

}  // namespace

PlacePairs pair_kernel_lines(const KernelLines& base, const KernelLines& changed) {
  const auto base_files = lines_by_file(base), new_files = lines_by_file(changed);
  // A kernel's only file may have another name now, as generated code has after each change.
  const bool one_file = base_files.size() == 1 && new_files.size() == 1;
  PlacePairs pairs;
  for (const auto& [file, lines] : new_files) {
    const auto found = one_file ? base_files.begin() : base_files.find(file);
    if (found != base_files.end() && std::max(found->second.size(), lines.size()) <= kMostLinesInOrder)
      pair_in_order(found->second, lines, pairs);
  }
  pair_out_of_order(base, changed, pairs);
  return pairs;
}

}  // namespace gpuwork
