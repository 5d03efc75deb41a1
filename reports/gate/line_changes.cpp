#include "reports/gate/line_changes.hpp"

#include <algorithm>

#include "reports/base/lists.hpp"
#include "reports/gate/line_pairs.hpp"
#include "reports/gate/ratio.hpp"
#include "reports/gate/verdict.hpp"

namespace gpuwork {
namespace {

/// A growth in time is at least this share of the whole, and this share of all lines' growth.
constexpr double kLeastShareOfWhole = 0.01, kLeastShareOfGrowth = 0.2;
/// Of the line's own. A tuner's choice moves counts a little, and the host's pace moves idle times a lot.
constexpr double kLeastCountGrowth = 0.1, kLeastIdleGrowth = 0.25;

NamedWork work_named(const LineWork& line, const std::string& name) {
  return value_at(line.works, name).value_or(NamedWork());
}

/// What a line gains is growth only as far as the program gains it too. The rest has moved there from other lines.
double unmoved(double of_line, double of_program) { return std::min(of_line, std::max(of_program, 0.0)); }

struct LineGrowth : LineFigures {
  double in_slower_kernels_ns = 0;  ///< Of those in whose growth it has a large part.
};

LineGrowth growth_of_line(const LineWork& base, const LineWork& changed, const LineWork& all_base,
                          const LineWork& all_new, const Slowdowns& slower) {
  LineGrowth growth;
  for (const auto& [name, work] : base.works) {
    if (changed.works.contains(name)) continue;
    growth.operation_count -= work.count;
    growth.gpu_ns -= work.ns;
  }
  for (const auto& [name, work] : changed.works) {
    const NamedWork before = work_named(base, name), all_before = work_named(all_base, name),
                    all_after = work_named(all_new, name);
    const double all_ns = all_after.ns - all_before.ns, ns = unmoved(work.ns - before.ns, all_ns);
    growth.operation_count += unmoved(work.count - before.count, all_after.count - all_before.count);
    growth.gpu_ns += ns;
    if (slower.kernels.contains(name) && ns >= kLeastShareOfGrowth * all_ns) growth.in_slower_kernels_ns += ns;
  }
  const auto unmoved_part = [&](double LineFigures::*figure) {
    return unmoved(changed.mean.*figure - base.mean.*figure, all_new.mean.*figure - all_base.mean.*figure);
  };
  growth.wait_count = unmoved_part(&LineFigures::wait_count);
  // Work that has moved brings its idle time along.
  const double moved = changed.mean.operation_count - base.mean.operation_count - growth.operation_count;
  if (2 * moved <= changed.mean.operation_count) growth.idle_ns = unmoved_part(&LineFigures::idle_ns);
  return growth;
}

/// Every new repetition is above every one of the base, or else the difference is beyond their noise.
bool stands_out_from_repetitions(const LineWork& base, const LineWork& changed, double LineFigures::*figure,
                                 double risk) {
  const std::vector<double> before = transformed(base.repetitions, figure),
                            after = transformed(changed.repetitions, figure);
  if (std::ranges::min(after) > std::ranges::max(before)) return true;
  const Shift shift = independent_shift(before, after);
  return shift.error > 0 && shift.mean > shift.half_width(risk);
}

/// Work that recurs only every few steps may fall into one side's steps once more than into the other's.
bool is_higher_count(double growth, double base) {
  constexpr double kRoundingError = 1e-6, kEverySecondStep = 0.5;
  return growth >= (base == 0 ? kRoundingError : std::max(kEverySecondStep, kLeastCountGrowth * base));
}

}  // namespace

std::vector<LineChange> find_line_changes(const ProgramLines& base, const ProgramLines& changed,
                                          const Slowdowns& slower) {
  const double whole_ns = base.all.mean.gpu_and_idle_ns();
  const bool took_longer = changed.all.mean.gpu_and_idle_ns() > (1 + kLeastShareOfWhole) * whole_ns;
  if (base.lines.empty() || (!slower.any() && !took_longer)) return {};

  const std::vector<LinePair> pairs = pair_lines(base.lines, changed.lines);
  const LineWork nothing{.repetitions = std::vector<LineFigures>(base.all.repetitions.size())};
  const auto base_of = [&](std::size_t i) -> const LineWork& {
    return pairs[i].base == kNone ? nothing : base.lines[pairs[i].base];
  };
  std::vector<LineGrowth> growths;
  LineFigures all_growth;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    growths.push_back(growth_of_line(base_of(i), changed.lines[i], base.all, changed.all, slower));
    all_growth.gpu_ns += std::max(growths[i].gpu_ns, 0.0);
    all_growth.idle_ns += std::max(growths[i].idle_ns, 0.0);
  }

  std::vector<LineChange> changes;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const LineWork &before = base_of(i), &after = changed.lines[i];
    const LineGrowth& growth = growths[i];
    const auto grew = [&](double LineFigures::*figure, bool enough) {
      return enough && growth.*figure > 0 &&
             stands_out_from_repetitions(before, after, figure, kFamilyRisk / static_cast<double>(pairs.size()));
    };
    LineChange change{.where = after.where, .base = before.mean, .changed = after.mean};
    change.more_operations =
        grew(&LineFigures::operation_count, is_higher_count(growth.operation_count, before.mean.operation_count));
    change.more_waits = grew(&LineFigures::wait_count, is_higher_count(growth.wait_count, before.mean.wait_count));
    const bool much_gpu_time =
        growth.gpu_ns >=
        std::max(kLeastShareOfWhole * base.all.mean.gpu_ns,
                 kLeastShareOfGrowth * (slower.gpu_time ? all_growth.gpu_ns : all_growth.gpu_and_idle_ns()));
    const bool has_slower_kernel = growth.in_slower_kernels_ns > 0 && 2 * growth.gpu_ns >= growth.in_slower_kernels_ns;
    change.more_gpu_time =
        grew(&LineFigures::gpu_ns, (slower.any() && much_gpu_time) || has_slower_kernel || change.more_operations);
    const bool much_idle_time =
        growth.idle_ns >= std::max({kLeastShareOfWhole * whole_ns, kLeastShareOfGrowth * all_growth.gpu_and_idle_ns(),
                                    kLeastIdleGrowth * before.mean.idle_ns});
    change.more_idle_time = grew(&LineFigures::idle_ns,
                                 much_idle_time && (slower.host_time || change.more_operations || change.more_waits));
    if (!change.more_work() && !change.more_idle_time) continue;
    if (pairs[i].base != kNone) change.base_where = before.where;
    change.alike = transformed(pairs[i].alike, [&](Index line) { return changed.lines[line].where.line; });
    changes.push_back(std::move(change));
  }
  std::ranges::stable_sort(changes, std::greater(), [](const LineChange& change) {
    const double ns = change.changed.gpu_and_idle_ns() - change.base.gpu_and_idle_ns();
    // A wait leaves the GPU idle on the lines that follow it.
    return std::pair(change.more_work(), ns);
  });
  return changes;
}

}  // namespace gpuwork
