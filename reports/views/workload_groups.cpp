#include "reports/views/workload_groups.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/views/text.hpp"

namespace gpuwork {
namespace {

using BenchmarkList = std::vector<const BenchmarkSummary*>;

/// "64Mi", "10M", "50,000"
std::string param_text(const Param& param) {
  if (const auto* text = std::get_if<std::string>(&param.value)) return *text;
  const std::int64_t value = std::get<std::int64_t>(param.value);
  for (const auto& [size, unit] :
       {std::pair{1'000'000'000, "G"}, {1'000'000, "M"}, {1 << 30, "Gi"}, {1 << 20, "Mi"}, {1 << 10, "Ki"}}) {
    if (value >= 4096 && value % size == 0 && value / size < 1024) return fmt::format("{}{}", value / size, unit);
  }
  return value < 10'000 ? std::to_string(value) : format_count(value);
}

WorkloadGroup label_by_name(const BenchmarkList& benchmarks) {
  WorkloadGroup group{.columns = {{"Benchmark", ColumnKind::name, "name"}}};
  for (const BenchmarkSummary* benchmark : benchmarks) group.rows.push_back({benchmark, {{benchmark->name}}});
  return group;
}

/// All of `benchmarks` have the same workload and names of parameters.
WorkloadGroup label_by_params(const BenchmarkList& benchmarks) {
  const BenchmarkSummary& first = *benchmarks.front();
  WorkloadGroup group{.title = first.workload};
  for (const BenchmarkSummary* benchmark : benchmarks) group.rows.push_back({benchmark, {}});
  for (std::size_t i = 0; i < first.params.size(); ++i) {
    const Param& param = first.params[i];
    if (std::ranges::all_of(benchmarks, [&](const BenchmarkSummary* other) { return other->params[i] == param; })) {
      group.title += fmt::format("  {}{}{}", param.name, param.name.empty() ? "" : "=", param_text(param));
      continue;
    }
    const bool is_text = std::holds_alternative<std::string>(param.value);
    group.columns.push_back(
        {param.name.empty() ? fmt::format("#{}", i + 1) : param.name, is_text ? ColumnKind::name : ColumnKind::number});
    for (WorkloadGroup::Row& row : group.rows) row.labels.push_back({param_text(row.benchmark->params[i])});
  }
  return group;
}

}  // namespace

std::vector<WorkloadGroup> group_by_workload(const std::vector<BenchmarkSummary>& benchmarks) {
  std::map<std::vector<std::string>, std::size_t> positions;
  std::vector<BenchmarkList> lists;
  for (const BenchmarkSummary& benchmark : benchmarks) {
    std::vector<std::string> key;
    if (!benchmark.params.empty()) key.push_back(benchmark.workload);
    for (const Param& param : benchmark.params) key.push_back(param.name);
    const auto [found, is_new] = positions.try_emplace(key, lists.size());
    if (is_new) lists.emplace_back();
    lists[found->second].push_back(&benchmark);
  }
  std::vector<WorkloadGroup> groups;
  groups.reserve(lists.size());
  for (const BenchmarkList& list : lists) {
    groups.push_back(list.front()->params.empty() ? label_by_name(list) : label_by_params(list));
  }
  return groups;
}

WorkloadGroup group_by_name(const std::vector<BenchmarkSummary>& benchmarks) {
  BenchmarkList list;
  list.reserve(benchmarks.size());
  for (const BenchmarkSummary& benchmark : benchmarks) list.push_back(&benchmark);
  return label_by_name(list);
}

}  // namespace gpuwork
