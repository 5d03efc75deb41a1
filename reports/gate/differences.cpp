#include "reports/gate/differences.hpp"

#include <map>
#include <set>

#include "reports/base/join.hpp"
#include "reports/gate/rounds.hpp"
#include "reports/model/health.hpp"
#include "reports/model/tracer_rates.hpp"

namespace gpuwork {
namespace {

using RunFacts = std::map<std::string, std::set<std::string>>;

RunFacts facts_of(const Run& run) {
  RunFacts facts;
  const auto add = [&](const std::string& what, const std::string& value) {
    if (!value.empty()) facts[what].insert(value);
  };
  const auto add_all = [&](const std::string& prefix, const std::map<std::string, std::string>& values) {
    for (const auto& [key, value] : values) add(prefix + key, value);
  };
  add("tool", run.source_version.empty() ? run.source : run.source + " " + run.source_version);
  add_all("setting ", run.settings);
  if (run.timeline.stacks.size() > 0) add("setting stacks", "on");
  add_all("label ", run.labels);
  for (const Host& host : run.hosts) {
    add("host", host.name);
    add("os", host.os);
    add("cpu", host.cpu_model);
    add("driver", host.driver_version);
    if (host.cpu_count) add("cpu count", std::to_string(*host.cpu_count));
  }
  for (const Device& device : run.devices) {
    add("gpu", device.name);
    add("gpu uuid", device.uuid);
    for (const auto& [key, value] : device.attributes) {
      if (!health::is_reading(key) && !is_tracer_rate(key)) add("gpu " + key, std::to_string(value));
    }
  }
  for (const Process& process : run.processes) {
    add_all("version of ", process.versions);
    add_all("environment ", process.environment);
  }
  for (const Benchmark& benchmark : run.benchmarks) {
    for (const BenchmarkRepetition& repetition : benchmark.repetitions) {
      for (const std::string& reason : repetition.throttle_reasons) add("throttling", reason);
    }
  }
  // These only tell the calls of `ab` apart.
  for (const char* key : {"turns", kBaseFirstSetting}) facts.erase(std::string("setting ") + key);
  return facts;
}

std::string fact_text(const std::set<std::string>& values) { return join({values.begin(), values.end()}, ", "); }

}  // namespace

std::vector<Difference> differences_between(const Run& base, const Run& changed, const AnalysisOptions& options) {
  RunFacts before = facts_of(base);
  RunFacts after = facts_of(changed);
  // An option that is given takes the place of both sides' stored ones.
  for (const auto& [key, value] : settings_of(options)) before["setting " + key] = after["setting " + key];
  for (const auto& [what, values] : after) before.try_emplace(what);
  std::vector<Difference> differences;
  for (const auto& [what, values] : before) {
    // Tools record different facts, and one that was not recorded has not changed.
    const bool unknown = base.source != changed.source && (values.empty() || after[what].empty());
    if (values != after[what] && !unknown) differences.push_back({what, fact_text(values), fact_text(after[what])});
  }
  return differences;
}

}  // namespace gpuwork
