#include "profiler/counters/instruction_counter.hpp"

#include <array>
#include <cstdlib>
#include <utility>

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

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  constexpr std::size_t kBytes = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBytes));
  *size = *buffer != nullptr ? kBytes : 0;
  *max_records = 0;
}

void CUPTIAPI discard_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                             std::size_t /*size*/, std::size_t /*used*/) {
  std::free(buffer);
}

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

InstructionCounter::InstructionCounter(const Cupti& cupti, journal::Sink& sink)
    : cupti_(cupti), sink_(sink), lines_(cupti, sink) {
  capture::check(cupti, cupti.ActivityRegisterCallbacks(lend_buffer, discard_buffer), "cuptiActivityRegisterCallbacks");
  capture::check(cupti, cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_KERNEL), "cuptiActivityEnable");
}

void InstructionCounter::add_module(std::string_view cubin) {
  const std::scoped_lock lock(mutex_);
  new_modules_.emplace_back(cubin);
}

void InstructionCounter::identify_modules() {
  std::unique_lock lock(mutex_);
  std::vector<std::string> cubins = std::exchange(new_modules_, {});
  lock.unlock();
  for (std::string& cubin : cubins) {
    const std::uint32_t module = lines_.add(cubin);
    modules_.try_emplace(module, std::move(cubin));
  }
}

void InstructionCounter::configure(std::uint32_t device) {
  const std::string chip = chip_name(cupti_, device);
  std::vector<CUpti_SassMetrics_MetricDetails> offered(GPUWORK_PROFILE(cupti_, cuptiSassMetricsGetNumOfMetrics,
                                                                       CUpti_SassMetrics_GetNumOfMetrics_Params,
                                                                       .pChipName = chip.c_str())
                                                           .numOfMetrics);
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsGetMetrics, CUpti_SassMetrics_GetMetrics_Params, .pChipName = chip.c_str(),
                  .numOfMetrics = offered.size(), .pMetricsList = offered.data());
  std::vector<CUpti_SassMetrics_Config> wanted;
  for (const auto& [name, key] : kInstructionMetrics) {
    const auto found = std::ranges::find(offered, name, &CUpti_SassMetrics_MetricDetails::pMetricName);
    if (found != offered.end()) {
      keys_[found->metricId] = key;
      wanted.push_back({found->metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
    } else {
      sink_.write(journal::CounterProblem{{chip + " does not count " + std::string(name) + " for each instruction"}});
    }
  }
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsSetConfig, CUpti_SassMetricsSetConfig_Params,
                  .numOfMetricConfig = wanted.size(), .pConfigs = wanted.data(), .deviceIndex = device);
}

void InstructionCounter::begin(CUcontext context) {
  std::uint32_t device = 0;
  capture::check(cupti_, cupti_.GetDeviceId(context, &device), "cuptiGetDeviceId");
  if (configured_.insert(device).second) configure(device);
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsEnable, CUpti_SassMetricsEnable_Params, .ctx = context,
                  .enableLazyPatching = 1);
  patched_ = context;
  const std::scoped_lock lock(mutex_);
  used_.insert(context);
}

InstructionCounter::CountsByFunction InstructionCounter::take_counts(CUcontext context) {
  const auto sizes = GPUWORK_PROFILE(cupti_, cuptiSassMetricsGetDataProperties,
                                     CUpti_SassMetricsGetDataProperties_Params, .ctx = context);
  const std::size_t instances = sizes.numOfInstances;
  std::vector<CUpti_SassMetrics_Data> records(sizes.numOfPatchedInstructionRecords);
  if (records.empty() || instances == 0) return {};
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * instances);
  for (std::size_t i = 0; i < records.size(); ++i)
    records[i] = {.structSize = sizeof records[i], .pInstanceValues = &values[i * instances]};
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsFlushData, CUpti_SassMetricsFlushData_Params, .ctx = context,
                  .numOfPatchedInstructionRecords = records.size(), .numOfInstances = instances,
                  .pMetricsData = records.data());
  CountsByFunction counts;
  for (const CUpti_SassMetrics_Data& each : records) {
    // For the whole GPU there is one instance.
    const auto [metric, value] = *each.pInstanceValues;
    if (each.functionName != nullptr && value > 0 && keys_.contains(metric))
      counts[{each.cubinCrc, each.functionName}].push_back({each.pcOffset, metric, value});
    std::free(const_cast<char*>(each.functionName));
  }
  return counts;
}

void InstructionCounter::write_counts(CUcontext context) {
  const CountsByFunction functions = take_counts(context);
  if (functions.empty()) throw CuptiError("CUPTI left a kernel unpatched");
  identify_modules();
  for (const auto& [key, counts] : functions) {
    const auto& [module, function] = key;
    const std::string_view code = capture::Cubin(modules_[module]).code_of(function);
    for (const Count& each : counts) {
      journal::InstructionCount record{lines_.place_of(module, function, each.offset)};
      record.name = {keys_.at(each.metric)};
      record.value = static_cast<std::int64_t>(each.value);
      sink_.write(record);
      if (record.name.view != count::kWarps || each.offset >= std::ssize(code)) continue;
      if (const char* kind = fp64_kind(code.substr(each.offset))) {
        record.name = {kind};
        sink_.write(record);
      }
    }
  }
}

// Without this empty range, CUPTI 13.0 crashes when a context is destroyed in which kernels ran after the last one.
void InstructionCounter::let_go(CUcontext context) {
  std::unique_lock lock(mutex_);
  if (used_.erase(context) == 0) return;
  lock.unlock();
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsEnable, CUpti_SassMetricsEnable_Params, .ctx = context,
                  .enableLazyPatching = 1);
  GPUWORK_PROFILE(cupti_, cuptiSassMetricsDisable, CUpti_SassMetricsDisable_Params, .ctx = context);
}

void InstructionCounter::end() {
  if (CUcontext context = std::exchange(patched_, nullptr))
    GPUWORK_PROFILE(cupti_, cuptiSassMetricsDisable, CUpti_SassMetricsDisable_Params, .ctx = context);
}

}  // namespace gpuwork::counters
