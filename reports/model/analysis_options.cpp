#include "reports/model/analysis_options.hpp"

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/quantity.hpp"

namespace gpuwork {
namespace {

constexpr std::string_view kListSeparator = ", ";

/// Unlike a filter, which has cut the run already, these take effect each time that they are read.
void visit_code_settings(auto& options, auto&& visit) {
  visit("code.own", options.code.own);
  visit("code.library", options.code.library);
}

std::vector<std::string> list_entries(std::string_view text) {
  std::vector<std::string> entries;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(kListSeparator), text.size());
    if (end > 0) entries.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + kListSeparator.size(), text.size()));
  }
  return entries;
}

void visit_settings(auto& options, auto&& visit) {
  visit("step", options.step);
  visit("filter.device", options.filter.devices);
  visit("filter.range", options.filter.ranges);
  visit("filter.kernel", options.filter.kernels);
  visit("filter.from", options.filter.from_ns);
  visit("filter.to", options.filter.to_ns);
}

std::string setting_text(const std::string& text) { return text; }
std::string setting_text(const std::vector<std::string>& list) { return join(list, kListSeparator); }
std::string setting_text(std::optional<Ns> time) {
  if (!time) return "";
  const std::string rounded = format_duration(static_cast<double>(*time));
  return parse_duration_ns(rounded) == *time ? rounded : std::to_string(*time) + " ns";
}

void read_setting(const std::string& stored, std::string& text) { text = stored; }
void read_setting(const std::string& stored, std::optional<Ns>& time) { time = parse_duration_ns(stored); }
void read_setting(const std::string& stored, std::vector<std::string>& list) { list = {stored}; }

}  // namespace

AnalysisOptions with_stored_defaults(AnalysisOptions options, const Run& run) {
  visit_settings(options, [&](const char* key, auto& value) {
    const auto stored = run.settings.find(key);
    if (stored != run.settings.end() && setting_text(value).empty()) read_setting(stored->second, value);
  });
  if (options.code != CodeBoundary()) return options;
  visit_code_settings(options, [&](const char* key, std::vector<std::string>& paths) {
    paths = list_entries(value_at(run.settings, key).value_or(""));
  });
  return options;
}

std::map<std::string, std::string> settings_of(const AnalysisOptions& options) {
  std::map<std::string, std::string> settings;
  const auto store = [&](const char* key, const auto& value) {
    if (std::string text = setting_text(value); !text.empty()) settings[key] = std::move(text);
  };
  visit_settings(options, store);
  visit_code_settings(options, store);
  return settings;
}

}  // namespace gpuwork
