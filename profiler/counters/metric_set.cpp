#include "profiler/counters/metric_set.hpp"

#include <cmath>

#include "profiler/capture/guard.hpp"
#include "reports/model/counter_names.hpp"

namespace gpuwork::counters {
namespace {

/// The name that the GB20x chips have for it, or else the same.
std::string other_name_of(const std::string& metric) {
  if (metric == counter::kBytesRead) return "dram__bytes_op_read.sum";
  if (metric == counter::kBytesWritten) return "dram__bytes_op_write.sum";
  return metric;
}

Evaluator empty_evaluator(const Cupti& cupti, const Chip& chip) {
  const auto made = GPUWORK_PROFILE(cupti, cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                                    .profilerType = chip.profiler, .pChipName = chip.name.c_str(),
                                    .pCounterAvailabilityImage = chip.availability.data());
  return {made.pHostObject, [&cupti](CUpti_Profiler_Host_Object* object) {
            capture::guarded([&] {
              GPUWORK_PROFILE(cupti, cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params,
                              .pHostObject = object);
            });
          }};
}

/// False if the chip lacks one of the names.
bool add_metrics(const Cupti& cupti, const Evaluator& evaluator, std::vector<const char*> metrics) {
  try {
    GPUWORK_PROFILE(cupti, cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                    .pHostObject = evaluator.get(), .ppMetricNames = metrics.data(), .numMetrics = metrics.size());
    return true;
  } catch (const CuptiError&) {
    return false;
  }
}

Evaluator make_evaluator(const Cupti& cupti, const Chip& chip, std::vector<const char*> metrics) {
  Evaluator evaluator = empty_evaluator(cupti, chip);
  return add_metrics(cupti, evaluator, std::move(metrics)) ? std::move(evaluator) : nullptr;
}

/// Says which metrics a chip has. An evaluator is slow to make, and one that has refused a name refuses all others.
class MetricProbe {
 public:
  MetricProbe(const Cupti& cupti, const Chip& chip) : cupti_(cupti), chip_(chip) {}

  bool operator()(const char* name) {
    if (!trial_) trial_ = empty_evaluator(cupti_, chip_);
    if (!add_metrics(cupti_, trial_, {name})) trial_.reset();
    return trial_ != nullptr;
  }

 private:
  const Cupti& cupti_;
  const Chip& chip_;
  Evaluator trial_;
};

}  // namespace

MetricSet::MetricSet(const Cupti& cupti, const Chip& chip, const std::vector<std::string>& wanted)
    : cupti_(&cupti), known_(wanted), on_chip_(wanted), evaluator_(make_evaluator(cupti, chip, names())) {
  if (!evaluator_) {
    // CUPTI does not say which name it refused.
    known_.clear();
    on_chip_.clear();
    MetricProbe chip_has(cupti, chip);
    const auto take = [&](const std::string& name, const std::string& on_chip) {
      if (!chip_has(on_chip.c_str())) return false;
      known_.push_back(name);
      on_chip_.push_back(on_chip);
      return true;
    };
    for (const std::string& name : wanted) {
      const std::string other = other_name_of(name);
      if (!take(name, name) && (other == name || !take(name, other))) unknown_.push_back(name);
    }
    if (empty()) return;
    evaluator_ = make_evaluator(cupti, chip, names());
  }
  if (!evaluator_) throw CuptiError("these metrics cannot be collected together on " + chip.name);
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

std::vector<const char*> MetricSet::names() const {
  std::vector<const char*> pointers;
  pointers.reserve(on_chip_.size());
  for (const std::string& name : on_chip_) pointers.push_back(name.c_str());
  return pointers;
}

std::map<std::string, double> MetricSet::evaluate(std::span<const std::uint8_t> image, std::size_t range) const {
  std::vector<const char*> metrics = names();
  std::vector<double> numbers(metrics.size());
  GPUWORK_PROFILE(*cupti_, cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                  .pHostObject = evaluator_.get(), .pCounterDataImage = image.data(),
                  .counterDataImageSize = image.size(), .rangeIndex = range, .ppMetricNames = metrics.data(),
                  .numMetrics = metrics.size(), .pMetricValues = numbers.data());
  std::map<std::string, double> values;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (std::isfinite(numbers[i])) values[known_[i]] = numbers[i];
  }
  return values;
}

std::vector<std::string> default_metrics(const Cupti& cupti, const Chip& chip) {
  std::vector<std::string> names(counter::kDefaults.begin(), counter::kDefaults.end());
  const auto& [add, multiply, fused] = counter::kFp32Pairs;
  MetricProbe chip_has(cupti, chip);
  if (chip_has(fused)) names.insert(names.end(), {add, multiply, fused});
  if (!chip_has(counter::kTensorPercent)) std::erase(names, counter::kTensorPercent);
  for (const char* name : counter::tensor_operations(chip_has)) names.emplace_back(name);
  return names;
}

MetricSet one_pass_memory_metrics(const Cupti& cupti, const Chip& chip) {
  std::vector<std::string> names(counter::kMemory.begin(), counter::kMemory.end());
  MetricSet all(cupti, chip, names);
  if (all.passes() <= 1) return all;
  std::erase(names, counter::kMemoryPercent);  // On Turing it takes a pass of its own.
  return {cupti, chip, names};
}

}  // namespace gpuwork::counters
