#include "profiler/counters/metric_set.hpp"

#include <cmath>

#include "profiler/capture/guard.hpp"

namespace gpuwork::counters {

MetricSet::MetricSet(const Cupti& cupti, const Chip& chip, const std::vector<std::string>& wanted)
    : cupti_(&cupti), known_(wanted), evaluator_(make_evaluator(chip, names())) {
  if (!evaluator_) {
    // CUPTI does not say which name it refused.
    known_.clear();
    for (const std::string& name : wanted) (make_evaluator(chip, {name.c_str()}) ? known_ : unknown_).push_back(name);
    evaluator_ = make_evaluator(chip, names());
  }
  if (!evaluator_) throw CuptiError("none of the metrics can be collected on " + chip.name);
  schedule_.resize(GPUWORK_PROFILE(cupti, cuptiProfilerHostGetConfigImageSize,
                                   CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = evaluator_.get())
                       .configImageSize);
  GPUWORK_PROFILE(cupti, cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                  .pHostObject = evaluator_.get(), .configImageSize = schedule_.size(),
                  .pConfigImage = schedule_.data());
  passes_ = GPUWORK_PROFILE(cupti, cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params,
                            .configImageSize = schedule_.size(), .pConfigImage = schedule_.data())
                .numOfPasses;
}

MetricSet::Evaluator MetricSet::make_evaluator(const Chip& chip, std::vector<const char*> metrics) const {
  const auto made =
      GPUWORK_PROFILE_UP_TO(pHostObject, *cupti_, cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                            .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip.name.c_str(),
                            .pCounterAvailabilityImage = chip.availability.data());
  Evaluator evaluator(made.pHostObject, [cupti = cupti_](CUpti_Profiler_Host_Object* object) {
    capture::guarded([&] {
      GPUWORK_PROFILE(*cupti, cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params,
                      .pHostObject = object);
    });
  });
  try {
    GPUWORK_PROFILE(*cupti_, cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                    .pHostObject = evaluator.get(), .ppMetricNames = metrics.data(), .numMetrics = metrics.size());
  } catch (const CuptiError&) {
    return nullptr;
  }
  return evaluator;
}

std::vector<const char*> MetricSet::names() const {
  std::vector<const char*> pointers;
  pointers.reserve(known_.size());
  for (const std::string& name : known_) pointers.push_back(name.c_str());
  return pointers;
}

std::map<std::string, double> MetricSet::evaluate(std::span<const std::uint8_t> image) const {
  std::vector<const char*> metrics = names();
  std::vector<double> numbers(metrics.size());
  GPUWORK_PROFILE(*cupti_, cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                  .pHostObject = evaluator_.get(), .pCounterDataImage = image.data(),
                  .counterDataImageSize = image.size(), .rangeIndex = 0, .ppMetricNames = metrics.data(),
                  .numMetrics = metrics.size(), .pMetricValues = numbers.data());
  std::map<std::string, double> values;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (std::isfinite(numbers[i])) values[metrics[i]] = numbers[i];
  }
  return values;
}

}  // namespace gpuwork::counters
