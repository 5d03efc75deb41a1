#include "reports/explain/origin.hpp"

#include <algorithm>

namespace gpuwork {
namespace {

/// Where no line has this much, the whole is spread over the program, and naming one would mislead.
constexpr double kLeastCitedShare = 0.2;

}  // namespace

void OriginTally::add(Index stack, double weight, Sighting sighting) {
  if (weight <= 0) return;
  all_ += weight;
  if (stack == kNone) return;
  const Timeline& timeline = stacks_.timeline;
  const bool collects = timeline.frames[timeline.stacks.frame[stack]].is_note(kGarbageCollection);
  if (collects) collecting_ += weight;
  const Index line = stacks_.lines.of(stack);
  if (line == kNone) return;
  Weights& weights = of_line_[line];
  weights.all += weight;
  if (sighting == Sighting::next_call) weights.before_call += weight;
  if (sighting == Sighting::next_work) weights.before_work += weight;
  const Index callee = stacks_.lines.own().callee(stack);
  if (sighting == Sighting::sample && callee != kNone && !collects)
    weights.callees[{timeline.frames[callee].file, timeline.frames[callee].function}] += weight;
}

Origin OriginTally::origin() const {
  Origin origin{.garbage_collection = 2 * collecting_ > all_};
  const auto first = std::ranges::max_element(of_line_, {}, [](const auto& entry) { return entry.second.all; });
  if (first == of_line_.end() || first->second.all < kLeastCitedShare * all_) return origin;
  for (const auto& [line, weights] : of_line_) {
    origin.lines.push_back({stacks_.lines.all()[line], weights.all / all_,
                            2 * (weights.before_call + weights.before_work) > weights.all,
                            weights.before_work > weights.before_call});
  }
  std::ranges::stable_sort(origin.lines, std::greater(), &CitedLine::share);
  for (const auto& [callee, weight] : first->second.callees) {
    if (2 * weight > first->second.all) origin.callee = {std::string(callee.first), std::string(callee.second)};
  }
  return origin;
}

}  // namespace gpuwork
