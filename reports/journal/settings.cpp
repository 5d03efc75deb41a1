#include "reports/journal/settings.hpp"

#include <iomanip>
#include <sstream>

namespace gpuwork::journal {
namespace {

void each_setting(auto& settings, auto&& visit) {
  visit("sample", settings.repetition);  // Programs that link an earlier release know it by this key.
  visit("benchmarks_lead", settings.benchmarks_lead);
  visit("api", std::quoted(settings.api));
  visit("graphs", std::quoted(settings.graphs));
  visit("unified_memory", std::quoted(settings.unified_memory));
  visit("opens_unix_ns", settings.opens_unix_ns);
  visit("duration_ns", settings.duration_ns);
  visit("period_ns", settings.period_ns);
  visit("profiler_api", settings.profiler_api);
  visit("range", std::quoted(settings.range));
  visit("turn_ns", settings.turn_ns);
  visit("stacks", settings.stacks);
  visit("source", settings.source);
  visit("segment_ns", settings.segment_ns);
  visit("most_segments", settings.most_segments);
  visit("stuck_ns", settings.stuck_ns);
  visit("cost_percent", settings.cost_percent);
}

}  // namespace

std::string encode_settings(const CaptureSettings& settings) {
  std::ostringstream text;
  each_setting(settings, [&](const char* key, const auto& value) { text << key << ' ' << value << ' '; });
  return text.str();
}

CaptureSettings decode_settings(std::string_view text) {
  CaptureSettings settings;
  std::istringstream input{std::string(text)};
  for (std::string key; input >> key;) {
    bool known = false;
    each_setting(settings, [&](const char* name, auto&& value) {
      if (key == name) known = static_cast<bool>(input >> value);
    });
    if (!known) input >> std::quoted(key);
  }
  return settings;
}

std::string encode_counter_settings(const CounterSettings& settings) {
  std::ostringstream text;
  text << std::quoted(settings.folder) << ' ' << std::quoted(settings.kernels) << ' ' << settings.launches << ' '
       << settings.in_rows << ' ' << settings.instructions;
  for (const std::string& metric : settings.metrics) text << ' ' << std::quoted(metric);
  return text.str();
}

CounterSettings decode_counter_settings(std::string_view text) {
  CounterSettings settings;
  std::istringstream input{std::string(text)};
  input >> std::quoted(settings.folder) >> std::quoted(settings.kernels) >> settings.launches >> settings.in_rows >>
      settings.instructions;
  for (std::string metric; input >> std::quoted(metric);) settings.metrics.push_back(metric);
  return settings;
}

}  // namespace gpuwork::journal
