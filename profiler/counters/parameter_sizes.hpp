// The size with which each of CUPTI's parameter blocks is passed.
#pragma once

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>

#include <cstddef>

/// Each block with its last field in CUPTI 12.9 and 13.0. Later headers add fields, and an older library, which the
/// program may have brought along, refuses a larger block.
#define GPUWORK_PARAMETER_BLOCKS(X)                                            \
  X(CUpti_Device_GetChipName_Params, pChipName)                                \
  X(CUpti_PmSampling_CounterDataImage_Initialize_Params, pCounterData)         \
  X(CUpti_PmSampling_CounterData_GetSampleInfo_Params, endTimestamp)           \
  X(CUpti_PmSampling_DecodeData_Params, overflow)                              \
  X(CUpti_PmSampling_Disable_Params, pPmSamplingObject)                        \
  X(CUpti_PmSampling_Enable_Params, pPmSamplingObject)                         \
  X(CUpti_PmSampling_GetCounterAvailability_Params, pCounterAvailabilityImage) \
  X(CUpti_PmSampling_GetCounterDataInfo_Params, numCompletedSamples)           \
  X(CUpti_PmSampling_GetCounterDataSize_Params, counterDataSize)               \
  X(CUpti_PmSampling_SetConfig_Params, hwBufferAppendMode)                     \
  X(CUpti_PmSampling_Start_Params, pPmSamplingObject)                          \
  X(CUpti_PmSampling_Stop_Params, pPmSamplingObject)                           \
  X(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage)   \
  X(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics)                   \
  X(CUpti_Profiler_Host_Deinitialize_Params, pHostObject)                      \
  X(CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues)             \
  X(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize)            \
  X(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage)                   \
  X(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses)                    \
  X(CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames)                 \
  X(CUpti_Profiler_Host_Initialize_Params, pHostObject)                        \
  X(CUpti_Profiler_Initialize_Params, pPriv)                                   \
  X(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData)      \
  X(CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped)                  \
  X(CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject)                  \
  X(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject)                   \
  X(CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges)             \
  X(CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize)            \
  X(CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel)                  \
  X(CUpti_RangeProfiler_Start_Params, pRangeProfilerObject)                    \
  X(CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted)                       \
  X(CUpti_SassMetricsDisable_Params, numOfDroppedRecords)                      \
  X(CUpti_SassMetricsEnable_Params, enableLazyPatching)                        \
  X(CUpti_SassMetricsFlushData_Params, numOfInstances)                         \
  X(CUpti_SassMetricsGetDataProperties_Params, numOfInstances)                 \
  X(CUpti_SassMetricsSetConfig_Params, deviceIndex)                            \
  X(CUpti_SassMetrics_GetMetrics_Params, pMetricsList)                         \
  X(CUpti_SassMetrics_GetNumOfMetrics_Params, numOfMetrics)

namespace gpuwork::counters {

/// A call with a block that is not in the list does not compile.
template <class Params>
struct PinnedSize;

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): the arguments are a type and a member.
#define GPUWORK_PIN_SIZE(Params, last)                                                   \
  template <>                                                                            \
  struct PinnedSize<Params> {                                                            \
    static constexpr std::size_t kBytes = offsetof(Params, last) + sizeof(Params::last); \
  };
GPUWORK_PARAMETER_BLOCKS(GPUWORK_PIN_SIZE)
#undef GPUWORK_PIN_SIZE
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

}  // namespace gpuwork::counters
