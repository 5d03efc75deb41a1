// The stand-in's hardware counters: CUPTI's range profiler, and the host functions that evaluate what it collects.
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <span>
#include <string_view>
#include <utility>

#include "tests/profiler/capture/stand_in/stand_in.hpp"

namespace gpuwork::stand_in {
namespace {

/// What the profiler has seen since it started. Only a launch that is counted touches it, and that one runs alone.
struct Collection {
  bool running = false, dirty = false;
  std::size_t ranges = 0;
  double amount = 0;
};

Collection collection;
std::atomic<bool> cache_is_clean = false;
std::atomic<std::uint64_t> launches_so_far = 0;
CUptiResult counter_refusal = CUPTI_SUCCESS;
bool profiler_is_enabled = false, drops_range = false;

}  // namespace

void launch_through_driver(const char* symbol, double amount, int blocks, CUfunction function) {
  const cuLaunchKernel_params arguments{.f = function, .gridDimX = static_cast<unsigned>(blocks)};
  around_driver_call(
      CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, symbol,
      [&] {
        const bool was_clean = cache_is_clean.exchange(std::string_view(symbol) == "read_sectors");
        if (collection.running) collection = {true, !was_clean, collection.ranges + 1, amount};
        ++launches_so_far;
        launch(symbol, true, blocks);
        return CUDA_SUCCESS;
      },
      &arguments);
}

std::uint64_t driver_launches() { return launches_so_far; }

void refuse_counters(CUptiResult why) { counter_refusal = why; }

void drop_next_range() { drops_range = true; }

// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name): CUPTI's declarations.
#pragma GCC visibility push(default)
extern "C" {

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params*) { return counter_refusal; }

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* params) {
  params->pChipName = "SI100";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* params) {
  params->pHostObject = reinterpret_cast<CUpti_Profiler_Host_Object*>(&collection);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params* params) {
  for (const std::string_view name : std::span(params->ppMetricNames, params->numMetrics)) {
    const char* lacking = std::getenv("STAND_IN_LACKS");
    if (name.find('.') == std::string_view::npos || name.ends_with("2_pred_on.sum") ||
        name.starts_with("sm__ops_path") || (lacking != nullptr && name.starts_with(lacking))) {
      return CUPTI_ERROR_INVALID_METRIC_NAME;
    }
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params* params) {
  for (std::size_t i = 0; i < params->numMetrics; ++i) {
    const std::string_view name = params->ppMetricNames[i];
    if (params->counterDataImageSize > 0) {
      params->pMetricValues[i] = sampled_value(params->pCounterDataImage, name);
      continue;
    }
    const double written_back = name.starts_with("dram__bytes") && collection.dirty ? 1000 : 0;
    params->pMetricValues[i] = name.starts_with("l1tex__t_sector_hit_rate") ? NAN : collection.amount + written_back;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params* params) {
  params->pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(&collection);
  return std::exchange(profiler_is_enabled, true) ? CUPTI_ERROR_HARDWARE_BUSY : CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params*) {
  profiler_is_enabled = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params*) {
  collection = {.running = true};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params*) {
  if (std::getenv("STAND_IN_COUNTS_SLOWLY") != nullptr) sleep(2);
  collection.running = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params* params) {
  params->numOfRangeDropped = std::exchange(drops_range, false) ? std::exchange(collection.ranges, 0) : 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params* params) {
  params->numTotalRanges = collection.ranges;
  return CUPTI_SUCCESS;
}

// All images are empty, unlike those of PM sampling.
CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params*) { return CUPTI_SUCCESS; }
CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params*) { return CUPTI_SUCCESS; }
CUptiResult cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params*) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params*) { return CUPTI_SUCCESS; }
CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params*) { return CUPTI_SUCCESS; }
CUptiResult cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params*) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiRangeProfilerCounterDataImageInitialize(CUpti_RangeProfiler_CounterDataImage_Initialize_Params*) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params*) { return CUPTI_SUCCESS; }
}
#pragma GCC visibility pop
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)

}  // namespace gpuwork::stand_in
