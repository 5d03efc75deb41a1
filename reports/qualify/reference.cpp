#include "reports/qualify/reference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

/// "BF16 tensor, FP8 tensor", or empty.
std::string tensor_limits_only_in(const GpuProfile& one, const GpuProfile& other) {
  std::vector<std::string> titles;
  for (const auto& [key, figure] : one.figures) {
    if (figure.scope == LimitScope::power && !other.figures.contains(key)) titles.push_back(figure.title);
  }
  return join(titles, ", ");
}

void hold_against(const GpuProfile& gpu, const GpuProfile& standard, ReferenceCheck& check) {
  const std::string where = gpu_location(gpu.device);
  const auto fail = [&](const std::string& text) { check.failures.push_back(where + ": " + text); };
  std::ranges::for_each(gpu.failures, fail);
  std::ranges::for_each(gpu.shortfalls, fail);
  if (gpu.device.name != standard.device.name) {
    check.obstacles.push_back(fmt::format("{} is of the model '{}', and the reference of '{}'", where, gpu.device.name,
                                          standard.device.name));
    return;
  }
  for (const SharedFact& fact : shared_facts()) {
    const auto lack = lacking_fact(gpu.device, fact, standard.device.find(fact.key));
    if (lack && fact.of_model) fail(*lack);
  }
  std::vector<std::string> missing;
  for (const auto& [key, expected] : standard.figures) {
    const auto found = gpu.figures.find(key);
    if (found == gpu.figures.end()) {
      if (expected.essential) missing.push_back(expected.title);
      continue;
    }
    const Figure& figure = found->second;
    const bool fails = figure.slowness(expected.value) > tolerated_slowness(figure, expected);
    check.rows.push_back({gpu.device, figure, expected.value, fails});
    if (!fails) continue;
    fail(fmt::format("{} is {}, against the reference's {}", figure.title, format_limit(figure.value, figure.unit),
                     format_limit(expected.value, figure.unit)));
  }
  if (const std::string unjudged = tensor_limits_only_in(standard, gpu); !unjudged.empty())
    check.notes.push_back(fmt::format("{}: not judged, because this run lacks it: {}", where, unjudged));
  if (const std::string unjudged = tensor_limits_only_in(gpu, standard); !unjudged.empty())
    check.notes.push_back(fmt::format("{}: not judged, because the reference lacks it: {}", where, unjudged));
  if (!missing.empty()) {
    check.obstacles.push_back(
        fmt::format("{} was not measured for {}: run `gpuwork bench --filter limit_`", where, join(missing, ", ")));
  }
}

}  // namespace

ReferenceCheck check_reference(const Run& run, const Run& reference) {
  const std::vector<GpuProfile> standards = profile_gpus(reference);
  const auto is_limit = [](const auto& entry) { return entry.second.essential; };
  if (standards.empty() || std::ranges::none_of(standards.front().figures, is_limit)) {
    throw InputError(
        "the reference holds no limits of memory, arithmetic or copies: make one with `gpuwork bench --filter limit_`");
  }
  ReferenceCheck check{.model = standards.front().device.name};
  const std::vector<GpuProfile> gpus = profile_gpus(run);
  for (const GpuProfile& gpu : gpus) hold_against(gpu, standards.front(), check);
  for (const Benchmark& benchmark : run.benchmarks) {
    if (benchmark.failed() && benchmark.devices.empty()) check.failures.push_back(benchmark.name + " failed");
  }
  if (gpus.empty()) check.obstacles.emplace_back("the run used no GPU that it describes");
  if (!run.complete()) check.obstacles.emplace_back("the run is incomplete");
  return check;
}

}  // namespace gpuwork
