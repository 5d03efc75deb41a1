#include "reports/qualify/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/model/chip.hpp"
#include "reports/model/cupti_faults.hpp"
#include "reports/model/health.hpp"
#include "reports/qualify/qualification.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

/// A record holds the start and the end of the kernel too, which take about 1 us.
constexpr double kMostTimerErrorNs = 3000;

void diagnose_versions(const Run& machine, std::vector<Symptom>& checks) {
  const auto& versions = machine.processes.at(0).versions;
  const std::string toolkit = value_at(versions, "toolkit").value_or("");
  const std::string cuda = value_at(versions, "cuda_driver").value_or("");
  const std::string driver = machine.hosts.at(0).driver_version;
  checks.push_back({"toolkit", Standing::ok, "built with CUDA " + toolkit});
  if (cuda.empty()) return;  // CUPTI cannot be asked without a driver.
  Symptom& check = checks.emplace_back("driver", Standing::ok,
                                       fmt::format("{}{}for CUDA {}", driver, driver.empty() ? "" : ", ", cuda));
  if (std::stoi(cuda) < std::stoi(toolkit)) {
    check = {check.topic, Standing::failed, check.text + ", is too old for the toolkit: update it"};
  } else if (std::stod(cuda) < std::stod(toolkit)) {
    check = {check.topic, Standing::warning, check.text + ", is older than the toolkit: update it if tracing fails"};
  }
  if (driver.empty()) {
    checks.push_back({"NVML", Standing::warning,
                      "libnvidia-ml.so.1 does not start, so there are no clocks, links or health readings: install "
                      "the driver's utilities, or give the container the capability 'utility'"});
  }
  const std::string no_cupti = value_at(machine.labels, "cupti").value_or("");
  const std::string cupti = value_at(versions, "cupti").value_or("");
  checks.push_back(no_cupti.empty() ? Symptom{"CUPTI", Standing::ok, cupti + ", which gpuwork can use"}
                                    : Symptom{"CUPTI", Standing::failed, no_cupti});
  if (std::string fault = known_cupti_fault(cupti); !fault.empty()) {
    checks.back() = {"CUPTI", Standing::warning, std::move(fault)};
  }
}

std::string gpu_outline(const Device& gpu) {
  std::vector<std::string> parts{gpu.name, gpu.pci_address};
  const auto add = [&](const std::string& key, const auto& describe) {
    if (const auto value = gpu.find(key)) parts.push_back(describe(*value));
  };
  add(attribute::kMemoryBytes, format_bytes);
  if (gpu.find(attribute::kIntegrated) == 1) parts.emplace_back("integrated");
  add(attribute::kPcieMaxGeneration, [&](std::int64_t generation) {
    const auto width = gpu.find(attribute::kPcieWidth);
    return width ? fmt::format("PCIe {}.0 x{}", generation, *width) : fmt::format("PCIe {}.0", generation);
  });
  add(health::before(health::kActiveNvlinks), [](std::int64_t links) { return counted(links, "active NVLink"); });
  const auto node = gpu.find(attribute::kNumaNode);
  parts.push_back(node ? fmt::format("NUMA node {}", *node) : "no NUMA node");
  add(attribute::kMigEnabled, [](std::int64_t on) { return on != 0 ? "MIG on" : "MIG off"; });
  add(attribute::kEccEnabled, [](std::int64_t on) { return on != 0 ? "ECC on" : "ECC off"; });
  if (gpu.find(health::before(health::kProcesses)) == 0) parts.emplace_back("no other users");
  return join(parts, ", ");
}

void diagnose_gpu(const Device& gpu, std::vector<Symptom>& checks) {
  const std::string topic = fmt::format("GPU {}", gpu.id);
  checks.push_back({topic, Standing::ok, gpu_outline(gpu)});
  if (const std::int64_t users = gpu.find(health::before(health::kProcesses)).value_or(0); users > 0) {
    checks.push_back(
        {topic, Standing::warning,
         fmt::format("it has {}, whose work disturbs timings; nvidia-smi names them", counted(users, "other user"))});
  }
  for (const Shortfall& shortfall : device_shortfalls(gpu, 0))
    checks.push_back({topic, Standing::warning, shortfall.text});
}

/// The two spins give the length of a cycle, so the result does not rest on a reading of the clock.
Symptom timer_symptom(const Device& gpu, double short_ns, double long_ns) {
  const double cycle_ns = (long_ns - short_ns) / (kLongSpinCycles - kShortSpinCycles);
  const double true_ns = cycle_ns * kShortSpinCycles;
  const double error_ns = short_ns - true_ns;
  const bool plausible = cycle_ns > 0 && error_ns >= 0 && error_ns <= kMostTimerErrorNs;
  return {"timer", plausible ? Standing::ok : Standing::warning,
          fmt::format("on GPU {} a busy wait of {} reads {}, which is {} {}{}", gpu.id, format_duration(true_ns),
                      format_duration(short_ns), format_duration(std::abs(error_ns)), error_ns < 0 ? "under" : "over",
                      plausible ? "" : ": the GPU is shared, or its clock is changing"),
          error_ns};
}

}  // namespace

ExitCode Diagnosis::exit_code() const {
  return std::ranges::count(checks, Standing::failed, &Symptom::standing) > 0 ? kExitNoGpu : kExitOk;
}

Diagnosis diagnose_machine(const Run& machine) {
  Diagnosis diagnosis{.devices = machine.devices};
  diagnose_versions(machine, diagnosis.checks);
  for (const Device& gpu : machine.devices) diagnose_gpu(gpu, diagnosis.checks);
  if (const std::string why = value_at(machine.labels, "gpus").value_or(""); !why.empty()) {
    diagnosis.checks.push_back({"GPU", Standing::failed, why});
  }
  return diagnosis;
}

void diagnose_trial(const Run& trial, Diagnosis& diagnosis) {
  std::map<Index, std::map<std::int64_t, double>> spins;
  std::vector<std::string> faults;
  const std::vector<BenchmarkSummary> rows = summarize_benchmarks(trial);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Benchmark& row = trial.benchmarks[i];
    const auto ns = median_in(rows[i].metrics, metric::kKernel);
    if (ns && !row.failed() && !row.devices.empty()) {
      spins[row.devices.front()][integer_param(row, "cycles")] = *ns;
    } else {
      faults.push_back(fmt::format("{}: {}", row.name, row.error.empty() ? "no kernel was recorded" : row.error));
    }
  }
  if (rows.empty()) faults = trial.warnings;
  if (spins.empty() || !faults.empty()) {
    diagnosis.checks.push_back({"tracing", Standing::failed,
                                faults.empty() ? "it did not start; the cause is printed above" : join(faults, "; ")});
    return;
  }
  diagnosis.checks.push_back({"tracing", Standing::ok, "kernels run and are recorded"});
  for (auto& [device, times] : spins) {
    diagnosis.checks.push_back(timer_symptom(trial.devices[device], times[kShortSpinCycles], times[kLongSpinCycles]));
  }
  const bool counted_all = trial.counters.size() == rows.size();
  diagnosis.checks.push_back(counted_all ? Symptom{"counters", Standing::ok, "they can be read"}
                                         : Symptom{"counters", Standing::warning, join(trial.warnings, " ")});
}

Diagnosis diagnose_machine(Run machine, const Run& trial) {
  for (Device& gpu : machine.devices) {
    const auto loaded = std::ranges::find(trial.devices, gpu.uuid, &Device::uuid);
    if (loaded == trial.devices.end()) continue;
    for (const auto& [key, value] : loaded->attributes) add_reading(gpu.attributes, key, value);
  }
  Diagnosis diagnosis = diagnose_machine(machine);
  diagnose_trial(trial, diagnosis);
  return diagnosis;
}

}  // namespace gpuwork
