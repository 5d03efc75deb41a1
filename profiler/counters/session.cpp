#include "profiler/counters/session.hpp"

#include "profiler/capture/guard.hpp"

namespace gpuwork::counters {

std::string chip_name(const Cupti& cupti, std::uint32_t device) {
  GPUWORK_PROFILE(cupti, cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr);
  return GPUWORK_PROFILE(cupti, cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = device)
      .pChipName;
}

Chip identify_chip(const Cupti& cupti, CUcontext context) {
  std::uint32_t device = 0;
  capture::check(cupti, cupti.GetDeviceId(context, &device), "cuptiGetDeviceId");
  Chip chip{chip_name(cupti, device)};
  // The first call, without a buffer, gives the size.
  for (int call = 0; call < 2; ++call) {
    chip.availability.resize(GPUWORK_PROFILE(cupti, cuptiProfilerGetCounterAvailability,
                                             CUpti_Profiler_GetCounterAvailability_Params, .ctx = context,
                                             .counterAvailabilityImageSize = chip.availability.size(),
                                             .pCounterAvailabilityImage = chip.availability.data())
                                 .counterAvailabilityImageSize);
  }
  return chip;
}

Session::Session(const Cupti& cupti, CUcontext context, const MetricSet& metrics) : cupti_(cupti), metrics_(metrics) {
  // Room for a second range, so that one too many shows.
  constexpr std::uint32_t kRanges = 2;
  const auto enabled =
      GPUWORK_PROFILE(cupti, cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context);
  profiler_ = {enabled.pRangeProfilerObject, [&cupti](CUpti_RangeProfiler_Object* object) {
                 capture::guarded([&] {
                   GPUWORK_PROFILE(cupti, cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params,
                                   .pRangeProfilerObject = object);
                 });
               }};
  std::vector<const char*> names = metrics.names();
  image_.resize(GPUWORK_PROFILE(cupti, cuptiRangeProfilerGetCounterDataSize,
                                CUpti_RangeProfiler_GetCounterDataSize_Params, .pRangeProfilerObject = profiler_.get(),
                                .pMetricNames = names.data(), .numMetrics = names.size(), .maxNumOfRanges = kRanges,
                                .maxNumRangeTreeNodes = kRanges)
                    .counterDataSize);
  GPUWORK_PROFILE(cupti, cuptiRangeProfilerCounterDataImageInitialize,
                  CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_.get(),
                  .counterDataSize = image_.size(), .pCounterData = image_.data());
  GPUWORK_PROFILE(
      cupti, cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler_.get(),
      .configSize = metrics.schedule().size(), .pConfig = metrics.schedule().data(),
      .counterDataImageSize = image_.size(), .pCounterDataImage = image_.data(), .range = CUPTI_AutoRange,
      .replayMode = metrics.passes() > 1 ? CUPTI_KernelReplay : CUPTI_UserReplay, .maxRangesPerPass = kRanges,
      .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
  GPUWORK_PROFILE(cupti, cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
                  .pRangeProfilerObject = profiler_.get());
}

std::map<std::string, double> Session::finish() {
  GPUWORK_PROFILE(cupti_, cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                  .pRangeProfilerObject = profiler_.get());
  const std::size_t dropped =
      GPUWORK_PROFILE(cupti_, cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                      .pRangeProfilerObject = profiler_.get())
          .numOfRangeDropped;
  const std::size_t ranges =
      GPUWORK_PROFILE(cupti_, cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                      .pCounterDataImage = image_.data(), .counterDataImageSize = image_.size())
          .numTotalRanges;
  // Seen under driver 580, also without a subscriber and with a session as old as the context. Ranges that the caller
  // pushes do work there, but CUPTI replays no kernel for those.
  if (ranges == 0 && dropped == 0 && capture::is_of_cuda_12(cupti_))
    throw CuptiError("this CUPTI's automatic ranges see no launch; set GPUWORK_CUPTI to a CUPTI of CUDA 13");
  if (ranges != 1 || dropped != 0) {
    throw CuptiError("CUPTI gave " + std::to_string(ranges) + " ranges for one launch, and dropped " +
                     std::to_string(dropped));
  }
  return metrics_.evaluate(image_);
}

}  // namespace gpuwork::counters
