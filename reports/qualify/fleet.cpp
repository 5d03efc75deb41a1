#include "reports/qualify/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/base/lists.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

/// In standard deviations, estimated from the median deviation. Among 100,000 normal figures none is this far out.
constexpr double kOddDeviations = 6;
constexpr double kDeviationsPerMedianDeviation = 1.4826;
/// However noisy a fleet is, a GPU or link this much slower is odd.
constexpr double kAlwaysOddSlowness = 1.6;

struct FleetMember {
  const std::string* file;
  const GpuProfile* gpu;
};

using Group = std::vector<FleetMember>;

template <class Value, class Order = std::less<>>
Value lower_middle(std::vector<Value> values, Order order = {}) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end(), order);
  return *middle;
}

struct Yardstick {
  FleetFigure spread;
  double by_noise = 0;  ///< The slowness that the differences within the fleet do not explain.
};

Yardstick yardstick_of(const std::vector<const Figure*>& figures) {
  const auto faster = [](const Figure* a, const Figure* b) { return a->slowness(b->value) < 1; };
  const Figure& usual = *lower_middle(figures, faster);
  const auto deviations =
      transformed(figures, [&](const Figure* figure) { return std::abs(std::log(figure->slowness(usual.value))); });
  double by_noise = std::exp(kOddDeviations * kDeviationsPerMedianDeviation * lower_middle(deviations));
  if (usual.scope != LimitScope::host) by_noise = std::min(by_noise, kAlwaysOddSlowness);
  const auto [best, worst] = std::ranges::minmax(figures, faster);
  return {{usual, worst->value, best->value, std::ssize(figures)}, by_noise};
}

std::map<std::string_view, Yardstick> yardsticks_of(const Group& group) {
  std::map<std::string_view, std::vector<const Figure*>> figures;
  for (const auto& [file, gpu] : group) {
    for (const auto& [key, figure] : gpu->figures) figures[key].push_back(&figure);
  }
  std::map<std::string_view, Yardstick> yardsticks;
  for (const auto& [key, all] : figures) {
    if (all.size() > 1) yardsticks[key] = yardstick_of(all);
  }
  return yardsticks;
}

/// In the order of `shared_facts`.
std::vector<std::optional<std::int64_t>> usual_facts(const Group& group) {
  std::vector<std::optional<std::int64_t>> usual;
  for (const SharedFact& fact : shared_facts()) {
    std::vector<std::int64_t> values;
    for (const auto& [file, gpu] : group) {
      if (const auto value = gpu->device.find(fact.key)) values.push_back(*value);
    }
    usual.push_back(values.empty() ? std::nullopt : std::optional(lower_middle(values, std::greater{})));
  }
  return usual;
}

std::vector<std::string> slow_figures(const GpuProfile& gpu, const std::map<std::string_view, Yardstick>& yardsticks) {
  std::multimap<double, std::string, std::greater<>> slow;
  for (const auto& [key, figure] : gpu.figures) {
    const auto found = yardsticks.find(key);
    if (found == yardsticks.end()) continue;
    const auto& [spread, by_noise] = found->second;
    const double usual = spread.usual.value;
    if (figure.slowness(usual) <= std::max(by_noise, tolerated_slowness(figure, spread.usual))) continue;
    slow.emplace(figure.slowness(usual),
                 fmt::format("{} is {}, against the usual {}", figure.title, format_limit(figure.value, figure.unit),
                             format_limit(usual, figure.unit)));
  }
  return transformed(slow, [](const auto& entry) { return entry.second; });
}

/// A fault that every GPU of a model has, such as a chosen power limit, makes none of them odd.
std::vector<std::string> common_faults(const Group& group) {
  std::vector<std::string> common = group.size() > 1 ? group.front().gpu->shortfalls : std::vector<std::string>{};
  for (const FleetMember& member : group) {
    std::erase_if(common,
                  [&](const std::string& fault) { return std::ranges::count(member.gpu->shortfalls, fault) == 0; });
  }
  return common;
}

void survey_model(const std::string& name, const Group& group, Fleet& fleet) {
  const auto yardsticks = yardsticks_of(group);
  const auto facts = usual_facts(group);
  const auto common = common_faults(group);
  FleetModel& model = fleet.models.emplace_back(name, std::ssize(group));
  for (const auto& [key, yardstick] : yardsticks) model.figures.push_back(yardstick.spread);
  for (const std::string& fault : common) fleet.notes.push_back(fmt::format("On every {}: {}", name, fault));
  if (group.size() == 1) fleet.notes.push_back(fmt::format("There is no second {} to compare with", name));

  for (const auto& [file, gpu] : group) {
    std::vector<std::string> reasons = slow_figures(*gpu, yardsticks);
    for (std::size_t i = 0; i < facts.size(); ++i) {
      if (auto lack = lacking_fact(gpu->device, shared_facts()[i], facts[i])) reasons.push_back(std::move(*lack));
    }
    reasons.insert(reasons.end(), gpu->failures.begin(), gpu->failures.end());
    std::ranges::copy_if(gpu->shortfalls, std::back_inserter(reasons),
                         [&](const std::string& fault) { return std::ranges::count(common, fault) == 0; });
    if (!reasons.empty()) fleet.odd.push_back({*file, gpu->device, std::move(reasons)});
    const auto compared = [&](const auto& entry) { return yardsticks.contains(entry.first); };
    if (group.size() > 1 && std::ranges::none_of(gpu->figures, compared)) {
      fleet.obstacles.push_back(
          fmt::format("{}: {} shares no measured limit with the others; run `gpuwork bench --filter limit_`", *file,
                      gpu_location(gpu->device)));
    }
  }
}

}  // namespace

Fleet survey_fleet(const std::vector<FleetReport>& reports) {
  Fleet fleet;
  std::map<std::string, Group> groups;
  std::set<std::pair<std::int64_t, std::string>> seen;
  for (const FleetReport& report : reports) {
    if (report.gpus.empty()) fleet.obstacles.push_back(report.file + ": the run used no GPU that it describes");
    if (!report.complete) fleet.obstacles.push_back(report.file + ": the run is incomplete");
    for (const GpuProfile& gpu : report.gpus) {
      if (!report.start_unix_ns || gpu.device.uuid.empty() ||
          seen.emplace(*report.start_unix_ns, gpu.device.uuid).second) {
        groups[gpu.device.name].push_back({&report.file, &gpu});
      } else {
        fleet.notes.push_back(
            fmt::format("{}: {} is left out, as a copy of another report", report.file, gpu_location(gpu.device)));
      }
    }
  }
  for (const auto& [name, group] : groups) survey_model(name, group, fleet);
  if (std::ranges::none_of(groups, [](const auto& entry) { return entry.second.size() > 1; })) {
    fleet.obstacles.emplace_back("there are no two GPUs of one model");
  }
  return fleet;
}

}  // namespace gpuwork
