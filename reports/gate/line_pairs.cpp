#include "reports/gate/line_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reports/base/lists.hpp"
#include "reports/base/path_tails.hpp"

namespace gpuwork {
namespace {

/// Of the lines that their work does not pair, only the costliest are each held against each.
constexpr std::size_t kMostLooseLines = 500;
/// Two times are alike, or two lines have much of their work in common, from this ratio on.
constexpr double kAlikeRatio = 0.8, kMuchInCommon = 0.5;

using FunctionKey = std::pair<std::string_view, std::string_view>;

/// What a line does, whatever time that takes.
struct LineSignature {
  std::vector<std::pair<std::string_view, std::int64_t>> counts;
  std::int64_t waits = 0;
  std::set<std::array<std::int64_t, 3>> grids;

  auto operator<=>(const LineSignature&) const = default;
};

/// The nearest paired line of the function in one direction, as a line of the new side, or else the function's end.
struct LineAnchor {
  Index pair = kNone;
  std::int64_t distance = 0;
};

struct PairedSide {
  explicit PairedSide(const std::vector<LineWork>& given) : lines(given), partner(given.size(), kNone) {
    const PathTails tails(transformed(lines, [](const LineWork& line) { return std::string_view(line.where.file); }));
    for (const LineWork& line : lines) {
      functions.emplace_back(tails(line.where.file), line.where.function);
      LineSignature& signature =
          signatures.emplace_back(LineSignature{{}, std::llround(line.mean.wait_count), line.grids});
      for (const auto& [name, work] : line.works) signature.counts.emplace_back(name, std::llround(work.count));
    }
  }

  [[nodiscard]] Index size() const { return static_cast<Index>(lines.size()); }

  [[nodiscard]] std::vector<LineAnchor> anchors(bool downwards, bool is_base) const {
    std::vector<LineAnchor> found(lines.size());
    std::map<FunctionKey, std::pair<Index, std::int64_t>> last;
    for (Index step = 0; step < size(); ++step) {
      const Index i = downwards ? step : size() - 1 - step;
      auto& [pair, line] = last.try_emplace(functions[i], kNone, lines[i].where.line).first->second;
      found[i] = {pair, lines[i].where.line - line};
      if (partner[i] != kNone) std::tie(pair, line) = std::pair(is_base ? partner[i] : i, lines[i].where.line);
    }
    return found;
  }

  [[nodiscard]] std::vector<Index> loose() const {
    std::vector<Index> found;
    for (Index i = 0; i < size(); ++i) {
      if (partner[i] == kNone) found.push_back(i);
    }
    std::ranges::stable_sort(found, std::greater(), [&](Index i) { return lines[i].mean.gpu_and_idle_ns(); });
    found.resize(std::min(found.size(), kMostLooseLines));
    return found;
  }

  const std::vector<LineWork>& lines;
  std::vector<Index> partner;
  std::vector<FunctionKey> functions;
  std::vector<LineSignature> signatures;
};

double smaller_over_larger(double a, double b) { return a == b ? 1 : std::min(a, b) / std::max(a, b); }

/// The share of the two lines' kinds of work that both have. Waiting is one kind.
double work_in_common(const LineWork& a, const LineWork& b) {
  auto both = std::ranges::count_if(a.works, [&](const auto& work) { return b.works.contains(work.first); });
  auto either = std::ssize(a.works) + std::ssize(b.works) - both;
  both += a.mean.wait_count > 0 && b.mean.wait_count > 0 ? 1 : 0;
  either += a.mean.wait_count > 0 || b.mean.wait_count > 0 ? 1 : 0;
  return both == 0 ? 0 : static_cast<double>(both) / static_cast<double>(either);
}

struct LineCandidate {
  Index base = kNone, changed = kNone;
  bool same_function = false, same_work = false;
  double common_work = 0, time_ratio = 0;
  int same_anchors = 0;
  bool same_distance = false;

  /// All but what the noise of a time decides.
  [[nodiscard]] auto evidence() const {
    return std::tuple(same_function, same_work, common_work, same_anchors, time_ratio >= kAlikeRatio, same_distance);
  }
};

class LinePairer {
 public:
  LinePairer(const std::vector<LineWork>& base, const std::vector<LineWork>& changed) : base_(base), new_(changed) {}

  /// Lines with the same work and the same key keep their order, if both sides have as many of them.
  void pair_equal_groups(const auto& key_of) {
    std::map<std::pair<FunctionKey, LineSignature>, std::array<std::vector<Index>, 2>> groups;
    for (const PairedSide* side : {&base_, &new_}) {
      for (Index i = 0; i < side->size(); ++i) {
        if (side->partner[i] == kNone && !side->lines[i].mean.is_only_idle())
          groups[{key_of(side->functions[i]), side->signatures[i]}][side == &base_ ? 0 : 1].push_back(i);
      }
    }
    for (const auto& [key, group] : groups) {
      for (std::size_t i = 0; group[0].size() == group[1].size() && i < group[0].size(); ++i)
        join(group[0][i], group[1][i]);
    }
  }

  std::vector<LinePair> pair_the_rest() {
    std::vector<LineCandidate> candidates = find_candidates();
    std::ranges::stable_sort(candidates, std::greater(),
                             [](const LineCandidate& each) { return std::pair(each.evidence(), each.time_ratio); });
    std::vector<const LineCandidate*> chosen(base_.lines.size());
    for (const LineCandidate& each : candidates) {
      if (base_.partner[each.base] != kNone || new_.partner[each.changed] != kNone) continue;
      join(each.base, each.changed);
      chosen[each.base] = &each;
    }
    std::vector<LinePair> pairs = transformed(new_.partner, [](Index base) { return LinePair{base}; });
    for (const LineCandidate& each : candidates) {
      LinePair& pair = pairs[each.changed];
      if (pair.base == kNone && pair.alike.empty() && each.same_work &&
          each.evidence() == chosen[each.base]->evidence())
        pair.alike = twins_of(each.changed);
    }
    return pairs;
  }

 private:
  void join(Index base, Index changed) {
    base_.partner[base] = changed;
    new_.partner[changed] = base;
  }

  [[nodiscard]] std::vector<LineCandidate> find_candidates() const {
    const std::array base_anchors{base_.anchors(true, true), base_.anchors(false, true)};
    const std::array new_anchors{new_.anchors(true, false), new_.anchors(false, false)};
    const std::vector<Index> loose_in_base = base_.loose();
    std::vector<LineCandidate> candidates;
    for (const Index changed : new_.loose()) {
      for (const Index base : loose_in_base) {
        const LineWork &before = base_.lines[base], &after = new_.lines[changed];
        const bool only_idle = before.mean.is_only_idle() && after.mean.is_only_idle();
        LineCandidate each{base,
                           changed,
                           base_.functions[base] == new_.functions[changed],
                           !only_idle && base_.signatures[base] == new_.signatures[changed],
                           work_in_common(before, after),
                           only_idle ? smaller_over_larger(before.mean.idle_ns, after.mean.idle_ns)
                                     : smaller_over_larger(before.mean.gpu_ns, after.mean.gpu_ns)};
        for (std::size_t way = 0; each.same_function && way < base_anchors.size(); ++way) {
          const LineAnchor &a = base_anchors[way][base], &b = new_anchors[way][changed];
          each.same_anchors += a.pair == b.pair ? 1 : 0;
          each.same_distance = each.same_distance || (a.pair == b.pair && a.distance == b.distance);
        }
        const bool same_kind = before.mean.is_only_idle() == after.mean.is_only_idle();
        const bool edited = each.same_anchors == 2 && (same_kind || each.same_distance);
        const bool moved = only_idle
                               ? each.time_ratio >= kMuchInCommon
                               : each.common_work >= kMuchInCommon || (each.same_function && each.common_work > 0);
        if (edited || moved) candidates.push_back(each);
      }
    }
    return candidates;
  }

  [[nodiscard]] std::vector<Index> twins_of(Index line) const {
    std::vector<Index> twins;
    for (Index i = 0; i < new_.size(); ++i) {
      if (i != line && new_.functions[i] == new_.functions[line] && new_.signatures[i] == new_.signatures[line])
        twins.push_back(i);
    }
    return twins;
  }

  PairedSide base_, new_;
};

}  // namespace

std::vector<LinePair> pair_lines(const std::vector<LineWork>& base, const std::vector<LineWork>& changed) {
  LinePairer pairer(base, changed);
  pairer.pair_equal_groups([](const FunctionKey& key) { return key; });
  pairer.pair_equal_groups([](const FunctionKey& key) { return FunctionKey({}, key.second); });
  pairer.pair_equal_groups([](const FunctionKey&) { return FunctionKey(); });
  return pairer.pair_the_rest();
}

}  // namespace gpuwork
