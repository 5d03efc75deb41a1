#include "profiler/live/pm_session.hpp"

#include "profiler/capture/guard.hpp"
#include "profiler/counters/session.hpp"

namespace gpuwork::live {
namespace {

/// A sample takes some kilobytes of it, and the image is to fill up first.
constexpr std::size_t kHardwareBufferBytes = PmSession::kRoom * (32 << 10);

/// Turing and GA100 can only count the cycles of their system clock, of which a nanosecond has about one.
CUpti_PmSampling_TriggerMode trigger_of(const counters::Chip& chip) {
  return chip.name.starts_with("TU") || chip.name == "GA100" ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                                             : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
}

}  // namespace

counters::Chip identify_sampled_chip(const capture::Cupti& cupti, std::size_t ordinal) {
  counters::Chip chip{.name = counters::chip_name(cupti, ordinal), .profiler = CUPTI_PROFILER_TYPE_PM_SAMPLING};
  // The first call, without a buffer, gives the size.
  for (int call = 0; call < 2; ++call) {
    chip.availability.resize(GPUWORK_PROFILE(cupti, cuptiPmSamplingGetCounterAvailability,
                                             CUpti_PmSampling_GetCounterAvailability_Params, .deviceIndex = ordinal,
                                             .counterAvailabilityImageSize = chip.availability.size(),
                                             .pCounterAvailabilityImage = chip.availability.data())
                                 .counterAvailabilityImageSize);
  }
  return chip;
}

PmSession::PmSession(const capture::Cupti& cupti, std::size_t ordinal, const counters::Chip& chip,
                     const counters::MetricSet& metrics, Ns interval_ns)
    : cupti_(cupti), names_(metrics.names()) {
  const auto enabled =
      GPUWORK_PROFILE(cupti, cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params, .deviceIndex = ordinal);
  sampler_ = {
      enabled.pPmSamplingObject, [&cupti](CUpti_PmSampling_Object* object) {
        capture::guarded([&] {
          GPUWORK_PROFILE(cupti, cuptiPmSamplingStop, CUpti_PmSampling_Stop_Params, .pPmSamplingObject = object);
        });
        capture::guarded([&] {
          GPUWORK_PROFILE(cupti, cuptiPmSamplingDisable, CUpti_PmSampling_Disable_Params, .pPmSamplingObject = object);
        });
      }};
  GPUWORK_PROFILE(cupti, cuptiPmSamplingSetConfig, CUpti_PmSampling_SetConfig_Params,
                  .pPmSamplingObject = sampler_.get(), .configSize = metrics.schedule().size(),
                  .pConfig = metrics.schedule().data(), .hardwareBufferSize = kHardwareBufferBytes,
                  .samplingInterval = static_cast<std::uint64_t>(interval_ns), .triggerMode = trigger_of(chip));
  image_bytes_ = GPUWORK_PROFILE(cupti, cuptiPmSamplingGetCounterDataSize, CUpti_PmSampling_GetCounterDataSize_Params,
                                 .pPmSamplingObject = sampler_.get(), .pMetricNames = names_.data(),
                                 .numMetrics = names_.size(), .maxSamples = kRoom)
                     .counterDataSize;
  GPUWORK_PROFILE(cupti, cuptiPmSamplingStart, CUpti_PmSampling_Start_Params, .pPmSamplingObject = sampler_.get());
}

PmSession::Batch PmSession::decode(std::vector<std::uint8_t>& image) {
  image.resize(image_bytes_);
  GPUWORK_PROFILE(cupti_, cuptiPmSamplingCounterDataImageInitialize,
                  CUpti_PmSampling_CounterDataImage_Initialize_Params, .pPmSamplingObject = sampler_.get(),
                  .counterDataSize = image.size(), .pCounterData = image.data());
  Batch batch;
  try {
    const auto decoded = GPUWORK_PROFILE(cupti_, cuptiPmSamplingDecodeData, CUpti_PmSampling_DecodeData_Params,
                                         .pPmSamplingObject = sampler_.get(), .pCounterDataImage = image.data(),
                                         .counterDataImageSize = image.size());
    // Some versions of CUPTI lose the samples that did not fit into the image.
    batch.overflowed =
        decoded.overflow != 0 || decoded.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  } catch (const counters::CallError& error) {
    if (error.result != CUPTI_ERROR_OUT_OF_MEMORY) throw;
    return {.overflowed = true};
  }
  const std::size_t count =
      GPUWORK_PROFILE(cupti_, cuptiPmSamplingGetCounterDataInfo, CUpti_PmSampling_GetCounterDataInfo_Params,
                      .pCounterDataImage = image.data(), .counterDataImageSize = image.size())
          .numCompletedSamples;
  for (std::size_t sample = 0; sample < count; ++sample) {
    const auto info =
        GPUWORK_PROFILE(cupti_, cuptiPmSamplingCounterDataGetSampleInfo,
                        CUpti_PmSampling_CounterData_GetSampleInfo_Params, .pPmSamplingObject = sampler_.get(),
                        .pCounterDataImage = image.data(), .counterDataImageSize = image.size(), .sampleIndex = sample);
    batch.times.push_back({static_cast<Ns>(info.startTimestamp), static_cast<Ns>(info.endTimestamp)});
  }
  return batch;
}

}  // namespace gpuwork::live
