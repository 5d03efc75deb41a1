#include "profiler/counters/instruction_counter.hpp"

#include <array>
#include <cstdlib>
#include <utility>

#include "profiler/capture/guard.hpp"
#include "profiler/counters/session.hpp"
#include "reports/model/code_profile.hpp"

namespace gpuwork::counters {
namespace {

namespace count = instruction_count;

constexpr auto kInstructionMetrics = std::to_array<std::pair<std::string_view, const char*>>(
    {{"smsp__sass_inst_executed", count::kWarps},
     {"smsp__sass_thread_inst_executed", count::kThreads},
     {"smsp__sass_sectors_mem_global", count::kSectors},
     {"smsp__sass_sectors_mem_global_ideal", count::kIdealSectors},
     {"smsp__sass_sectors_mem_local", count::kLocalSectors},
     {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared", count::kWavefronts},
     {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal", count::kIdealWavefronts},
     {"smsp__sass_inst_executed_op_global_atom", count::kGlobalAtomics},
     {"smsp__sass_inst_executed_op_global_red", count::kGlobalAtomics},
     {"smsp__sass_inst_executed_op_shared_atom", count::kSharedAtomics},
     {"smsp__sass_branch_targets_threads_divergent", count::kDivergentBranches}});

}  // namespace

// NVIDIA does not document the encoding. A test holds these against the compiler's code for every architecture.
const char* fp64_kind(std::string_view code) {
  switch (capture::entry_at<std::uint16_t>(code, 0) & 0x1ffU) {
    case 0x028:  // DMUL
    case 0x029:  // DADD
    case 0x02a:  // DSETP
    case 0x02b:  // DFMA
      return count::kFp64;
    case 0x110:  // F2F with a side of 64 bits
      return count::kFp64Conversions;
    default:
      return nullptr;
  }
}

void InstructionCounter::add_module(std::string_view cubin) {
  const std::uint32_t module = lines_.add(cubin);
  const std::scoped_lock lock(modules_mutex_);
  modules_.try_emplace(module, cubin);
}

std::string_view InstructionCounter::code_of(std::uint32_t module, std::string_view function) {
  const std::scoped_lock lock(modules_mutex_);
  const auto found = modules_.find(module);
  return found == modules_.end() ? "" : capture::Cubin(found->second).code_of(function);
}

const std::map<std::uint64_t, const char*>& InstructionCounter::metrics_of(std::uint32_t device) {
  if (const auto known = metrics_.find(device); known != metrics_.end()) return known->second;
  const std::string chip = chip_name(cupti_, device);
  std::vector<CUpti_SassMetrics_MetricDetails> offered(GPUWORK_PROFILE(cupti_, cuptiSassMetricsGetNumOfMetrics,
                                                                       CUpti_SassMetrics_GetNumOfMetrics_Params,
                                                                       .pChipName = chip.c_str())
                                                           .numOfMetrics);
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsGetMetrics, CUpti_SassMetrics_GetMetrics_Params, .pChipName = chip.c_str(),
                  .numOfMetrics = offered.size(), .pMetricsList = offered.data());
  std::map<std::uint64_t, const char*> metrics;
  for (const auto& [name, key] : kInstructionMetrics) {
    const auto found = std::ranges::find(offered, name, &CUpti_SassMetrics_MetricDetails::pMetricName);
    if (found != offered.end()) {
      metrics[found->metricId] = key;
    } else {
      sink_.write(journal::CounterProblem{{chip + " does not count " + std::string(name) + " for each instruction"}});
    }
  }
  return metrics_[device] = std::move(metrics);
}

void InstructionCounter::begin(CUcontext context) {
  context_ = context;
  capture::check(cupti_, cupti_.GetDeviceId(context, &device_), "cuptiGetDeviceId");
  std::vector<CUpti_SassMetrics_Config> wanted;
  for (const auto& [id, key] : metrics_of(device_)) wanted.push_back({id, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
  // CUPTI patches nothing after a second Enable, unless it has been configured anew.
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsSetConfig, CUpti_SassMetricsSetConfig_Params,
                  .numOfMetricConfig = wanted.size(), .pConfigs = wanted.data(), .deviceIndex = device_);
  configured_ = true;
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsEnable, CUpti_SassMetricsEnable_Params, .ctx = context,
                  .enableLazyPatching = 1);
  enabled_ = true;
}

void InstructionCounter::write_counts() {
  const auto sizes = GPUWORK_PROFILE(cupti_, cuptiSassMetricsGetDataProperties,
                                     CUpti_SassMetricsGetDataProperties_Params, .ctx = context_);
  const std::size_t instances = sizes.numOfInstances;
  std::vector<CUpti_SassMetrics_Data> records(sizes.numOfPatchedInstructionRecords);
  if (records.empty() || instances == 0) throw CuptiError("CUPTI gave no counts for the instructions of a launch");
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * instances);
  for (std::size_t i = 0; i < records.size(); ++i)
    records[i] = {.structSize = sizeof records[i], .pInstanceValues = &values[i * instances]};
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsFlushData, CUpti_SassMetricsFlushData_Params, .ctx = context_,
                  .numOfPatchedInstructionRecords = records.size(), .numOfInstances = instances,
                  .pMetricsData = records.data());

  const auto& keys = metrics_of(device_);
  std::map<std::pair<std::uint32_t, std::string>, std::string_view> functions;
  for (const CUpti_SassMetrics_Data& each : records) {
    if (each.functionName == nullptr) continue;
    const auto [function, added] = functions.try_emplace({each.cubinCrc, each.functionName});
    std::free(const_cast<char*>(each.functionName));
    const std::string& name = function->first.second;
    if (added) function->second = code_of(each.cubinCrc, name);
    // For the whole GPU there is one instance.
    const auto key = keys.find(each.pInstanceValues->metricId);
    if (key == keys.end() || each.pInstanceValues->value == 0) continue;
    journal::InstructionCount record{lines_.place_of(each.cubinCrc, name, each.pcOffset)};
    record.name = {key->second};
    record.value = static_cast<std::int64_t>(each.pInstanceValues->value);
    sink_.write(record);
    if (record.name.view != count::kWarps || each.pcOffset >= function->second.size()) continue;
    if (const char* kind = fp64_kind(function->second.substr(each.pcOffset))) {
      record.name = {kind};
      sink_.write(record);
    }
  }
}

void InstructionCounter::end() {
  capture::guarded([&] {
    if (std::exchange(enabled_, false))
      GPUWORK_PROFILE(cupti_, cuptiSassMetricsDisable, CUpti_SassMetricsDisable_Params, .ctx = context_);
  });
  capture::guarded([&] {
    if (std::exchange(configured_, false))
      GPUWORK_PROFILE(cupti_, cuptiSassMetricsUnsetConfig, CUpti_SassMetricsUnsetConfig_Params, .deviceIndex = device_);
  });
}

}  // namespace gpuwork::counters
