// Notes the floating-point arguments of a sample of the launches. They tell the stages of a time step apart.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "profiler/capture/api_names.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork::capture {

struct FloatParameter {
  std::size_t position = 0, bytes = 0;

  bool operator==(const FloatParameter&) const = default;
};

/// The parameters of type float or double. Only the name of a C++ kernel says which these are.
std::vector<FloatParameter> float_parameters(const char* mangled_name);

/// A callback costs each launch time, so CUPTI is asked for one only until a sample is full.
class CoefficientSampler {
 public:
  CoefficientSampler(const Cupti& cupti, const ApiNames& driver_api, journal::Sink& sink);

  /// Something else has those callbacks on whenever tracing is.
  void leave_callbacks_alone() { launches_.clear(); }
  void start(CUpti_SubscriberHandle subscriber);
  void stop(CUpti_SubscriberHandle subscriber);

  /// Takes the entry into any of the driver's functions.
  void on_call(CUpti_SubscriberHandle subscriber, CUpti_CallbackId id, const CUpti_CallbackData& call);

 private:
  void switch_callbacks(CUpti_SubscriberHandle subscriber, bool on);
  const std::vector<FloatParameter>& parameters_of(const char* kernel);

  const Cupti& cupti_;
  const ApiNames& driver_api_;
  journal::Sink& sink_;
  std::vector<CUpti_CallbackId> launches_;
  std::atomic<int> left_{0};
  std::mutex mutex_;
  std::map<std::string, std::vector<FloatParameter>, std::less<>> kernels_;
};

}  // namespace gpuwork::capture
