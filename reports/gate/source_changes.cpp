#include "reports/gate/source_changes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/base/lists.hpp"
#include "reports/gate/kernel_line_pairs.hpp"
#include "reports/qualify/kernel_samples.hpp"

namespace gpuwork {
namespace {

/// A line is named for this part of all lines' change, and for this many standard errors of the sampling.
constexpr double kLeastPartOfChange = 0.2, kLeastErrors = 4;

/// One side of a kernel that changed.
struct KernelSide {
  double launch_ns = 0;
  const KernelSamples* sampled = nullptr;  ///< Null without lines.
  KernelLines lines;
  bool pooled = false;  ///< The samples are also of launches that the row does not time.
  std::optional<std::vector<KernelCause>> causes;

  [[nodiscard]] double share(const SourcePlace* where) const { return where == nullptr ? 0 : lines.at(*where).share; }

  /// Of a share. Even a line without samples may have missed one.
  [[nodiscard]] double error(double share) const {
    return std::sqrt((share * std::max(1 - share, 0.0) + 1 / sampled->samples) / sampled->samples);
  }

  [[nodiscard]] std::optional<TimedLine> timed(const SourcePlace* where, bool with_time) const {
    if (where == nullptr) return std::nullopt;
    return TimedLine{*where, share(where), with_time ? std::optional(share(where) * launch_ns) : std::nullopt,
                     sampled->lines.at(*where).stall()};
  }
};

class SampledRun {
 public:
  SampledRun(const Run& run, const AnalysisOptions& options) : run_(run), options_(with_stored_defaults(options, run)) {
    for (KernelSamples& each : samples_by_kernel(find_source_lines(run, options_.code)))
      kernels_[each.kernel] = std::move(each);
    options_.filter.kernels.clear();
  }

  [[nodiscard]] KernelSide side(const std::string& kernel, const std::string& benchmark, double launch_ns) const {
    KernelSide side{.launch_ns = launch_ns, .causes = causes_of(kernel, benchmark)};
    const auto found = kernels_.find(kernel);
    if (found == kernels_.end()) return side;
    side.sampled = &found->second;
    side.lines = lines_of(found->second);
    side.pooled = has_windows(run_) || !options_.filter.empty() || benchmarks_with(kernel) > 1;
    return side;
  }

 private:
  [[nodiscard]] KernelLines lines_of(const KernelSamples& sampled) const {
    KernelLines lines;
    for (const auto& [where, line] : sampled.lines) lines[where].share = line.samples / sampled.samples;
    std::set<std::pair<std::int64_t, std::int64_t>> seen;
    for (const CodeProfile& code : run_.sampled_code) {
      if (code.function != sampled.kernel) continue;
      for (const Instruction& instruction : code.instructions) {
        const auto line = lines.find(place_in_source(code, instruction, options_.code));
        if (line != lines.end() && seen.emplace(code.module, instruction.offset).second) ++line->second.instructions;
      }
    }
    return lines;
  }

  [[nodiscard]] std::int64_t benchmarks_with(const std::string& kernel) const {
    const auto launches = [&](const BenchmarkRepetition& repetition) {
      return std::ranges::any_of(repetition.work, [&](const WorkTotal& total) { return total.work.name == kernel; });
    };
    return std::ranges::count_if(run_.benchmarks,
                                 [&](const Benchmark& row) { return std::ranges::any_of(row.repetitions, launches); });
  }

  /// Of all its launch shapes. None if its instructions were not counted.
  [[nodiscard]] std::optional<std::vector<KernelCause>> causes_of(const std::string& kernel,
                                                                  const std::string& benchmark) const {
    std::vector<KernelCause> causes;
    std::set<std::pair<SlowCause, SourcePlace>> seen;
    bool counted = false;
    for (const KernelCounters& counters : run_.counters) {
      if (counters.kernel != kernel || counters.benchmark != benchmark || counters.code.empty()) continue;
      counted = true;
      for (KernelCause& cause : find_causes(counters, options_.code)) {
        if (seen.emplace(cause.cause, cause.where).second) causes.push_back(std::move(cause));
      }
    }
    return counted ? std::optional(std::move(causes)) : std::nullopt;
  }

  const Run& run_;
  AnalysisOptions options_;
  std::map<std::string, KernelSamples> kernels_;
};

const SourcePlace* partner_of(const PlacePairs& pairs, const SourcePlace& where) {
  const auto found = pairs.find(where);
  return found == pairs.end() ? nullptr : &found->second;
}

/// A cause that the faster side has too counts only at a further line, and only if all its lines there are found again.
/// What only the faster side has is no news: the slower side's larger cause may hide it.
std::vector<KernelCause> causes_only_of(const std::vector<KernelCause>& slow, const std::vector<KernelCause>& fast,
                                        const PlacePairs& slow_to_fast) {
  const auto are_one = [&](const KernelCause& of_slow, const KernelCause& of_fast) {
    return of_slow.cause == of_fast.cause && value_at(slow_to_fast, of_slow.where) == of_fast.where;
  };
  std::vector<KernelCause> causes = slow;
  std::erase_if(causes, [&](const KernelCause& cause) {
    return std::ranges::any_of(fast, [&](const KernelCause& other) {
      const auto is_other = [&](const KernelCause& each) { return are_one(each, other); };
      return other.cause == cause.cause && (is_other(cause) || std::ranges::none_of(slow, is_other));
    });
  });
  return causes;
}

/// With the faster side as the base.
std::vector<TimedLinePair> lines_slower_in(const KernelSide& slow, const KernelSide& fast,
                                           const PlacePairs& slow_to_fast) {
  // A line without a partner may be one of those of the other side that have none.
  double unpaired_share = 0;
  for (const auto& [where, line] : fast.lines) unpaired_share += line.share;
  for (const auto& [where, partner] : slow_to_fast) unpaired_share -= fast.share(&partner);

  const bool pooled = slow.pooled || fast.pooled;
  std::vector<std::pair<double, TimedLinePair>> grown;
  double all_ns = 0;
  for (const auto& [where, line] : slow.lines) {
    const SourcePlace* partner = partner_of(slow_to_fast, where);
    const double before = partner == nullptr ? std::max(unpaired_share, 0.0) : fast.share(partner);
    const auto stands_out = [&, after = line.share](double slow_unit, double fast_unit) {
      return after * slow_unit - before * fast_unit >
             kLeastErrors * std::hypot(slow.error(after) * slow_unit, fast.error(before) * fast_unit);
    };
    const double ns = line.share * slow.launch_ns - before * fast.launch_ns;
    all_ns += std::max(ns, 0.0);
    if (stands_out(slow.launch_ns, fast.launch_ns) && (!pooled || stands_out(1, 1)))
      grown.emplace_back(ns, TimedLinePair{fast.timed(partner, !pooled), slow.timed(&where, !pooled)});
  }
  const double least_ns = kLeastPartOfChange * std::max(all_ns, slow.launch_ns - fast.launch_ns);
  std::erase_if(grown, [&](const auto& each) { return each.first < least_ns; });
  std::ranges::stable_sort(grown, std::greater(), [](const auto& each) { return each.first; });
  return transformed(grown, [](const auto& each) { return each.second; });
}

SourceChange source_change(const LaunchChange& launch, const KernelSide& base, const KernelSide& changed) {
  const KernelSide &slow = launch.slower() ? changed : base, &fast = launch.slower() ? base : changed;
  const PlacePairs slow_to_fast = pair_kernel_lines(fast.lines, slow.lines);
  SourceChange change{launch};
  if (slow.causes && fast.causes) {
    change.counted = true;
    change.causes = causes_only_of(*slow.causes, *fast.causes, slow_to_fast);
  }
  if (slow.sampled != nullptr && fast.sampled != nullptr) change.lines = lines_slower_in(slow, fast, slow_to_fast);
  if (!launch.slower()) {
    for (TimedLinePair& line : change.lines) std::swap(line.base, line.changed);
  }
  return change;
}

}  // namespace

std::vector<SourceChange> find_source_changes(const Run& base, const Run& changed,
                                              const std::vector<LaunchChange>& launches,
                                              const AnalysisOptions& options) {
  if (launches.empty() || base.sampled_code.empty() || changed.sampled_code.empty()) return {};
  const SampledRun before(base, options), after(changed, options);
  std::vector<SourceChange> changes;
  std::set<std::string_view> with_lines;
  for (const LaunchChange& launch : launches) {
    SourceChange change = source_change(launch, before.side(launch.kernel, launch.base_benchmark, launch.base_ns),
                                        after.side(launch.kernel, launch.benchmark, launch.new_ns));
    // All benchmarks of a kernel have the same samples.
    if (!change.lines.empty() && !with_lines.insert(launch.kernel).second) change.lines.clear();
    if (!change.causes.empty() || !change.lines.empty()) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace gpuwork
