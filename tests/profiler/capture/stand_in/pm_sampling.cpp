// The stand-in's PM sampling. It refuses calls that are out of order, and gives samples by the wall clock.
//
// STAND_IN_PM_REFUSES=N   enabling fails with that code
// STAND_IN_PM_FAULT       the second decoding `overflows` for good, `fails` or `crashes`; `crashes_at_once`;
//                         `slow` evaluates a sample in 90 us; `other_clock` counts time from 1970
// STAND_IN_PM_LOCK=FILE   exists while a GPU is sampled
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>

#include "tests/profiler/capture/stand_in/stand_in.hpp"

struct CUpti_PmSampling_Object {
  std::size_t device = 0;
  std::uint64_t interval_ns = 0, room = 0, next_ns = 0;
  bool overflowed = false;
};

namespace gpuwork::stand_in {
namespace {

/// All that a counter image holds.
struct SampleImage {
  std::uint64_t first_ns = 0, interval_ns = 0, count = 0, device = 0;
  bool is_fresh = false;
};

SampleImage sample_image(const std::uint8_t* bytes) {
  SampleImage image;
  std::memcpy(&image, bytes, sizeof image);
  return image;
}

bool has_fault(std::string_view name) {
  const char* fault = std::getenv("STAND_IN_PM_FAULT");
  return fault != nullptr && fault == name;
}

std::uint64_t wall_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

double sampled_value(const std::uint8_t* image, std::string_view metric) {
  for (const std::uint64_t end = wall_ns() + 15'000; has_fault("slow") && wall_ns() < end;) continue;
  const SampleImage samples = sample_image(image);
  if (metric.starts_with("sm__")) return metric.starts_with("sm__cycles") ? 50 : 25;
  return metric == "dram__bytes_read.sum" ? static_cast<double>((samples.device + 1) * 100 * samples.interval_ns) : 0;
}

// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name): CUPTI's declarations.
#pragma GCC visibility push(default)
extern "C" {

CUptiResult cuptiPmSamplingGetCounterAvailability(CUpti_PmSampling_GetCounterAvailability_Params*) {
  if (has_fault("crashes_at_once")) _exit(1);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingEnable(CUpti_PmSampling_Enable_Params* params) {
  if (const char* code = std::getenv("STAND_IN_PM_REFUSES")) return static_cast<CUptiResult>(std::stoi(code));
  params->pPmSamplingObject = new CUpti_PmSampling_Object{.device = params->deviceIndex};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingSetConfig(CUpti_PmSampling_SetConfig_Params* params) {
  params->pPmSamplingObject->interval_ns = params->samplingInterval;
  return params->hardwareBufferSize > 0 ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiPmSamplingGetCounterDataSize(CUpti_PmSampling_GetCounterDataSize_Params* params) {
  params->pPmSamplingObject->room = params->maxSamples;
  params->counterDataSize = sizeof(SampleImage);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStart(CUpti_PmSampling_Start_Params* params) {
  CUpti_PmSampling_Object& sampler = *params->pPmSamplingObject;
  if (sampler.interval_ns == 0 || sampler.next_ns != 0) return CUPTI_ERROR_INVALID_OPERATION;
  sampler.next_ns = wall_ns();
  if (const char* lock = std::getenv("STAND_IN_PM_LOCK")) std::ofstream(lock) << "sampling";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataImageInitialize(CUpti_PmSampling_CounterDataImage_Initialize_Params* params) {
  const SampleImage image{.is_fresh = true};
  if (params->counterDataSize != sizeof image) return CUPTI_ERROR_INVALID_PARAMETER;
  std::memcpy(params->pCounterData, &image, sizeof image);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDecodeData(CUpti_PmSampling_DecodeData_Params* params) {
  thread_local int calls = 0;
  CUpti_PmSampling_Object& sampler = *params->pPmSamplingObject;
  if (sampler.next_ns == 0 || !sample_image(params->pCounterDataImage).is_fresh) return CUPTI_ERROR_INVALID_OPERATION;
  if (++calls == 2) {
    if (has_fault("crashes")) _exit(1);
    if (has_fault("fails")) return CUPTI_ERROR_UNKNOWN;
    sampler.overflowed = has_fault("overflows");
  }
  if (sampler.overflowed) return CUPTI_ERROR_OUT_OF_MEMORY;
  const std::uint64_t waiting = (wall_ns() - sampler.next_ns) / sampler.interval_ns;
  const SampleImage image{has_fault("other_clock") ? 1 : sampler.next_ns, sampler.interval_ns,
                          std::min(waiting, sampler.room), sampler.device};
  std::memcpy(params->pCounterDataImage, &image, sizeof image);
  sampler.next_ns += waiting * sampler.interval_ns;
  params->decodeStopReason = waiting > sampler.room ? CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL
                                                    : CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataInfo(CUpti_PmSampling_GetCounterDataInfo_Params* params) {
  params->numCompletedSamples = sample_image(params->pCounterDataImage).count;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataGetSampleInfo(CUpti_PmSampling_CounterData_GetSampleInfo_Params* params) {
  const SampleImage image = sample_image(params->pCounterDataImage);
  params->startTimestamp = image.first_ns + params->sampleIndex * image.interval_ns;
  params->endTimestamp = params->startTimestamp + image.interval_ns;
  return params->sampleIndex < image.count ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiPmSamplingStop(CUpti_PmSampling_Stop_Params*) { return CUPTI_SUCCESS; }

CUptiResult cuptiPmSamplingDisable(CUpti_PmSampling_Disable_Params* params) {
  if (const char* lock = std::getenv("STAND_IN_PM_LOCK")) unlink(lock);
  delete params->pPmSamplingObject;
  return CUPTI_SUCCESS;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)

}  // namespace gpuwork::stand_in
