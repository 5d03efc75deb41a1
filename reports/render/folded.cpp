#include "reports/render/folded.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/base/kernel_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/formats/shown_stacks.hpp"
#include "reports/measure/stack_times.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kFoldedLeafWidth = 200;

/// The format cannot escape its separator.
std::string without_semicolons(std::string text) {
  std::ranges::replace(text, ';', ':');
  return text;
}

std::string folded_leaf(const Work& work) {
  std::string name = work.kind == WorkKind::kernel ? short_kernel_name(work.name, kFoldedLeafWidth)
                                                   : elide(terminal_text(work.name), kFoldedLeafWidth);
  name.erase(name.find_last_not_of(' ') + 1);
  if (name.empty()) return "[unknown]";
  // flamegraph.pl would take a number at the end for the first weight of a comparison.
  const std::size_t last = name.find_last_not_of("0123456789.");
  if (last != std::string::npos && name[last] == ' ') name[last] = '_';
  return without_semicolons(std::move(name));
}

std::string folded_frames(const StackCaptions& captions, Index stack) {
  if (stack == kNone) return "[no stack];";
  std::vector<Index> path;
  for (; stack != kNone; stack = captions.parent(stack)) path.push_back(stack);
  std::string text;
  for (; !path.empty(); path.pop_back()) text += without_semicolons(captions.of(path.back())) + ';';
  return text;
}

}  // namespace

void write_folded(const Run& run, const ByteSink& sink) {
  constexpr std::size_t kPieceBytes = 1 << 16;
  const StackCaptions captions(run.timeline);
  const std::vector<std::string> leaves = transformed(run.timeline.works, folded_leaf);
  std::string pending;
  for (const auto& [stack, work, sum] : gpu_time_by_stack(run)) {
    if (pending.size() > kPieceBytes) sink(std::exchange(pending, {}));
    if (sum.ns > 0) pending += fmt::format("{}{} {}\n", folded_frames(captions, stack), leaves[work], sum.ns);
  }
  sink(pending);
}

}  // namespace gpuwork
