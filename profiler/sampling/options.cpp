#include "profiler/sampling/options.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <regex>

#include "profiler/sampling/values.hpp"
#include "reports/base/error.hpp"
#include "reports/base/quantity.hpp"
#include "reports/journal/settings.hpp"

namespace gpuwork {
namespace {

template <class Enum>
Enum mode_named(std::string_view flag, std::string_view value) {
  if (const auto mode = enum_named<Enum>(value)) return *mode;
  throw InputError(fmt::format("{} cannot be '{}' (see --help)", flag, value));
}

void add_setting(BenchOptions& options, std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals >= text.size() - 1) {
    throw InputError(fmt::format("--set takes NAME=VALUE, such as n=1Mi, not '{}'", text));
  }
  std::string& values = options.settings[std::string(text.substr(0, equals))];
  values += fmt::format("{}{}", values.empty() ? "" : ",", text.substr(equals + 1));
}

}  // namespace

bool read_flag(BenchOptions& options, std::string_view argument) {
  const std::size_t equals = argument.find('=');
  const std::string_view flag = argument.substr(0, equals);
  const std::string_view value = equals == std::string_view::npos ? "" : argument.substr(equals + 1);
  if (flag == "--benchmark_filter") options.benchmark_filter = true;
  if (flag == "--benchmark_list_tests") options.benchmark_list = value != "false";
  if (flag == "--benchmark_min_time" && !value.ends_with('x')) options.min_time_ns = parse_duration_ns(value);
  if (!flag.starts_with("--gpuwork_")) return false;

  const std::map<std::string_view, std::function<void()>> actions{
      {"--gpuwork_filter", [&] { options.filter = value; }},
      {"--gpuwork_set", [&] { add_setting(options, value); }},
      {"--gpuwork_devices", [&] { options.devices = value; }},
      {"--gpuwork_cache", [&] { options.cache = mode_named<CacheMode>(flag, value); }},
      {"--gpuwork_tracing", [&] { options.tracing = mode_named<TracingMode>(flag, value); }},
      {"--gpuwork_min_time", [&] { options.min_time_ns = parse_duration_ns(value); }},
      {"--gpuwork_max_time", [&] { options.max_time_ns = parse_duration_ns(value); }},
      {"--gpuwork_timeout", [&] { options.timeout_ns = parse_duration_ns(value); }},
      {"--gpuwork_list", [&] { options.list = true; }},
      {"--gpuwork_check_only", [&] { options.check_only = true; }},
      {"--gpuwork_supervised", [&] { options.supervised = true; }},
      {"--gpuwork_controls_only", [&] { options.controls_only = true; }},
      {"--gpuwork_progress", [&] { options.progress = value; }},
      {"--gpuwork_skip", [&] { options.skipped_rows.emplace(value); }},
  };
  const auto action = actions.find(flag);
  if (action == actions.end()) throw InputError(fmt::format("{} is not a flag of this program (see --help)", flag));
  action->second();
  return true;
}

BenchOptions options_from_environment() {
  BenchOptions options;
  if (const char* flags = std::getenv(journal::kFlagsVariable)) {
    for (const std::string& flag : split_at(flags, '\n')) read_flag(options, flag);
  }
  return options;
}

const char* flags_help() {
  return R"(gpuwork's flags, which mean what they do in `gpuwork bench --help`:
          [--gpuwork_filter=<regex>]
          [--gpuwork_set=<name>=<values>]...
          [--gpuwork_devices=<0,1|all>]
          [--gpuwork_cache=<warm|cold>]
          [--gpuwork_tracing=<auto|concurrent|serial>]
          [--gpuwork_min_time=<time>] [--gpuwork_max_time=<time>] [--gpuwork_timeout=<time>]
          [--gpuwork_list]
          [--gpuwork_check_only]  runs each row once without CUPTI, as compute-sanitizer and ncu need
Example:  --gpuwork_set=n=1Ki..64Mi:x4 --benchmark_out=result.json
)";
}

std::function<bool(const std::string&)> name_filter(const std::string& filter) {
  const bool excludes = filter.starts_with('-');
  try {
    return [excludes, pattern = std::regex(filter.substr(excludes ? 1 : 0))](const std::string& name) {
      return std::regex_search(name, pattern) != excludes;
    };
  } catch (const std::regex_error&) {
    throw InputError(fmt::format("the filter '{}' is not a regular expression; any text is .* there", filter));
  }
}

SamplingLimits limits_of(const BenchOptions& options, std::optional<double> min_seconds,
                         std::optional<double> max_seconds) {
  const auto pick = [](std::optional<Ns> flag, std::optional<double> own_seconds, Ns usual) {
    return flag.value_or(own_seconds ? std::llround(*own_seconds * 1e9) : usual);
  };
  SamplingLimits limits;
  limits.min_time_ns = pick(options.min_time_ns, min_seconds, 0);
  limits.max_time_ns = pick(options.max_time_ns, max_seconds, std::max(limits.max_time_ns, limits.min_time_ns));
  return limits;
}

std::vector<int> parse_devices(std::string_view text, int count) {
  std::vector<int> devices;
  if (text == "all") {
    devices.resize(count);
    std::iota(devices.begin(), devices.end(), 0);
    return devices;
  }
  for (const std::string& part : split_at(text, ',')) {
    int device = -1;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), device);
    if (error != std::errc{} || *end != '\0' || device < 0) {
      throw InputError(fmt::format("--devices takes indexes such as 0,1, or 'all', not '{}'", text));
    }
    if (device >= count) {
      throw InputError(count == 1 ? fmt::format("there is no device {}: CUDA sees only device 0", device)
                                  : fmt::format("there is no device {}: CUDA sees devices 0 to {}", device, count - 1));
    }
    devices.push_back(device);
  }
  return devices;
}

}  // namespace gpuwork
