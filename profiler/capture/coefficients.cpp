#include "profiler/capture/coefficients.hpp"

#include "reports/journal/demangle.hpp"

namespace gpuwork::capture {
namespace {

constexpr int kSampledLaunches = 512;
constexpr std::string_view kPlainLaunch = "cuLaunchKernel", kLaunchWithAttributes = "cuLaunchKernelEx";

/// The types in the brackets that end a demangled name. None if its brackets do not pair up.
std::vector<std::string_view> parameter_types(std::string_view name) {
  if (!name.ends_with(')')) return {};
  std::vector<std::string_view> types;
  int round = 0, angle = 0;
  for (std::size_t end = name.size() - 1, i = end; i-- > 0;) {
    const char letter = name[i];
    if (round == 0 && angle == 0 && (letter == ',' || letter == '(')) {
      std::string_view type = name.substr(i + 1, end - i - 1);
      if (type.starts_with(' ')) type.remove_prefix(1);
      if (!type.empty()) types.insert(types.begin(), type);  // An empty pack has no argument.
      if (letter == '(') return types;
      end = i;
    }
    if (letter == ')' || letter == '}' || letter == ']') ++round;
    if (letter == '(' || letter == '{' || letter == '[') --round;
    if (round == 0 && letter == '>') ++angle;
    if (round == 0 && letter == '<') --angle;
    if (round < 0 || angle < 0) break;
  }
  return {};
}

}  // namespace

std::vector<FloatParameter> float_parameters(const char* mangled_name) {
  const std::string name = journal::demangled(mangled_name);
  const std::vector<std::string_view> types = parameter_types(name);
  std::vector<FloatParameter> parameters;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types[i] == "float") parameters.push_back({i, sizeof(float)});
    if (types[i] == "double") parameters.push_back({i, sizeof(double)});
  }
  return parameters;
}

CoefficientSampler::CoefficientSampler(const Cupti& cupti, const ApiNames& driver_api, journal::Sink& sink)
    : cupti_(cupti), driver_api_(driver_api), sink_(sink), launches_(driver_api.select([](std::string_view name) {
        return name == kPlainLaunch || name == kLaunchWithAttributes;
      })) {}

void CoefficientSampler::start(CUpti_SubscriberHandle subscriber) {
  left_ = kSampledLaunches;
  switch_callbacks(subscriber, true);
}

void CoefficientSampler::stop(CUpti_SubscriberHandle subscriber) {
  if (left_.exchange(0) > 0) switch_callbacks(subscriber, false);
}

void CoefficientSampler::switch_callbacks(CUpti_SubscriberHandle subscriber, bool on) {
  for (const CUpti_CallbackId id : launches_) {
    cupti_.EnableCallback(on ? 1 : 0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
}

void CoefficientSampler::on_call(CUpti_SubscriberHandle subscriber, CUpti_CallbackId id,
                                 const CUpti_CallbackData& call) {
  if (left_ <= 0 && launches_.empty()) return;
  const std::string_view function = driver_api_.name(id);
  if (function != kPlainLaunch && function != kLaunchWithAttributes) return;
  if (--left_ <= 0) switch_callbacks(subscriber, false);
  if (call.functionParams == nullptr || call.symbolName == nullptr) return;
  void** arguments = function == kPlainLaunch ? arguments_of<cuLaunchKernel_params>(call).kernelParams
                                              : arguments_of<cuLaunchKernelEx_params>(call).kernelParams;
  if (arguments == nullptr) return;
  for (const auto [position, bytes] : parameters_of(call.symbolName)) {
    const std::size_t hash = std::hash<std::string_view>()({static_cast<const char*>(arguments[position]), bytes});
    sink_.write(journal::Coefficient{{call.correlationId}, static_cast<std::uint16_t>(hash)});
  }
}

const std::vector<FloatParameter>& CoefficientSampler::parameters_of(const char* kernel) {
  const std::scoped_lock lock(mutex_);
  const auto known = kernels_.find(std::string_view(kernel));
  return (known != kernels_.end() ? known : kernels_.emplace(kernel, float_parameters(kernel)).first)->second;
}

}  // namespace gpuwork::capture
