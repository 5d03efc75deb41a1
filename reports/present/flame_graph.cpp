#include "reports/present/flame_graph.hpp"

#include <algorithm>

#include "reports/formats/json/json.hpp"
#include "reports/measure/phases.hpp"
#include "reports/measure/stack_times.hpp"

namespace gpuwork {
namespace {

Json flame_rows(const std::vector<StackTime>& times) {
  Json rows = Json::array();
  for (const auto& [stack, work, sum] : times) rows.push_back(Json::array({stack, work, sum.count, sum.ns}));
  return rows;
}

}  // namespace

void add_flame_graph(Document& document, const Run& run, const Summary& summary) {
  if (std::ranges::all_of(run.timeline.operations.stack, [](Index stack) { return stack == kNone; })) return;
  Json whole = flame_rows(gpu_time_by_stack(run)), steady;
  if (!summary.explanation.phases.empty()) {
    const Meter meter(run);
    const SteadyTimes times(meter, find_steps(run, summary.options));
    steady = flame_rows(gpu_time_by_stack(run, [&](Index operation) { return times.holds(operation); }));
    if (steady.empty() || steady == whole) steady = nullptr;
  }
  const Json data = json_object({{"whole", std::move(whole)}, {"steady", std::move(steady)}});
  document.add(Topic::flame_graph, Chart{"flame", std::make_shared<const Json>(data)});
}

}  // namespace gpuwork
