// The stand-in's samples and counts for single instructions. They are all of the function `scale`.
#include <cupti_pcsampling.h>
#include <cupti_sass_metrics.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "tests/profiler/capture/stand_in/stand_in.hpp"

namespace gpuwork::stand_in {
namespace {

constexpr std::uint32_t kModule = 7, kInstructionBytes = 16, kInstructions = 64;
constexpr std::array kReasons{"smsp__pcsamp_sample_count", "smsp__pcsamp_warps_issue_stalled_wait",
                              "smsp__pcsamp_warps_issue_stalled_wait_not_issued"};
constexpr std::array kCounts{"smsp__sass_inst_executed", "smsp__sass_thread_inst_executed"};

CUpti_PCSamplingData* last_samples = nullptr;
std::uint32_t handed_over = 0;
bool configured = false, flushed = false;
std::atomic<bool> sampling = false;
std::uint64_t flushed_launches = 0;

void hand_over(CUpti_PCSamplingData& data, std::uint32_t instructions) {
  static std::array name = std::to_array("scale");
  data.totalNumPcs = instructions;
  for (CUpti_PCSamplingPCData& each : std::span(data.pPcData, instructions)) {
    each.cubinCrc = kModule;
    each.pcOffset = std::uint64_t{kInstructionBytes} * (handed_over++ % kInstructions);
    each.functionName = name.data();
    each.stallReasonCount = kReasons.size();
    for (std::uint32_t reason = 0; reason < kReasons.size(); ++reason) each.stallReason[reason] = {reason, 1};
  }
}

}  // namespace

bool samples_instructions() { return sampling; }

// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name): CUPTI's declarations.
#pragma GCC visibility push(default)
extern "C" {

CUptiResult cuptiGetCubinCrc(CUpti_GetCubinCrcParams* params) {
  params->cubinCrc = kModule;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams*) {
  if (std::getenv("STAND_IN_FORBIDS_SAMPLES") != nullptr) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  sampling = true;
  handed_over = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams* params) {
  *params->numStallReasons = kReasons.size();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams* params) {
  for (std::uint32_t i = 0; i < kReasons.size(); ++i) {
    params->stallReasonIndex[i] = i;
    std::strncpy(params->stallReasons[i], kReasons.at(i), CUPTI_STALL_REASON_STRING_SIZE);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams* params) {
  for (const auto& setting : std::span(params->pPCSamplingConfigurationInfo, params->numAttributes)) {
    if (setting.attributeType != CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER) continue;
    last_samples = static_cast<CUpti_PCSamplingData*>(setting.attributeData.samplingDataBufferData.samplingDataBuffer);
  }
  return CUPTI_SUCCESS;
}

// Each instruction gets one sample in four parts here, and a second one at the end.
CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* params) {
  auto& data = *static_cast<CUpti_PCSamplingData*>(params->pcSamplingData);
  hand_over(data, handed_over < kInstructions ? kInstructions / 4 : 0);
  data.remainingNumPcs = kInstructions - handed_over;
  data.droppedSamples = std::getenv("STAND_IN_DROPS_SAMPLES") != nullptr ? 1 : 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams*) {
  hand_over(*last_samples, kInstructions);
  sampling = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsGetNumOfMetrics(CUpti_SassMetrics_GetNumOfMetrics_Params* params) {
  params->numOfMetrics = kCounts.size();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsGetMetrics(CUpti_SassMetrics_GetMetrics_Params* params) {
  for (std::size_t i = 0; i < kCounts.size(); ++i) params->pMetricsList[i] = {i, kCounts.at(i)};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsSetConfig(CUpti_SassMetricsSetConfig_Params*) {
  return std::exchange(configured, true) ? CUPTI_ERROR_OUT_OF_MEMORY : CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsEnable(CUpti_SassMetricsEnable_Params*) {
  flushed_launches = driver_launches();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsDisable(CUpti_SassMetricsDisable_Params*) { return CUPTI_SUCCESS; }

CUptiResult cuptiSassMetricsGetDataProperties(CUpti_SassMetricsGetDataProperties_Params* params) {
  const bool patches = !flushed || is_enabled(CUPTI_ACTIVITY_KIND_KERNEL);
  params->numOfPatchedInstructionRecords = patches ? kInstructions * kCounts.size() : 0;
  params->numOfInstances = 1;
  return CUPTI_SUCCESS;
}

// In each launch, one full warp runs each instruction.
CUptiResult cuptiSassMetricsFlushData(CUpti_SassMetricsFlushData_Params* params) {
  const std::uint64_t launches = driver_launches() - std::exchange(flushed_launches, driver_launches());
  flushed = true;
  for (std::uint32_t i = 0; i < params->numOfPatchedInstructionRecords; ++i) {
    CUpti_SassMetrics_Data& record = params->pMetricsData[i];
    record.cubinCrc = kModule;
    record.functionName = strdup("scale");
    record.pcOffset = kInstructionBytes * (i % kInstructions);
    *record.pInstanceValues = {i / kInstructions, launches * (i < kInstructions ? 1 : 32)};
  }
  return CUPTI_SUCCESS;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)

}  // namespace gpuwork::stand_in
