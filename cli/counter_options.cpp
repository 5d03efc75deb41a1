#include "cli/counter_options.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <sstream>

#include "reports/base/error.hpp"

namespace gpuwork::cli {

std::vector<Option> CounterOptions::added_to(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"--source", &source_, "Sample where kernels wait, by source line; with --counters, find the causes"},
                  {"--counters", &wanted_, "Run once more to read hardware counters; the next three imply it"},
                  {"--metrics", &metrics_, "More counters, named as in Nsight Compute", "NAME,..."},
                  {"--counter-kernels", &kernels_, "Count only the kernels whose names match", "REGEX"},
                  {"--counter-launches", &launches_, "Count N launches of each kernel and shape (default: 2)", "N"}});
  return options;
}

std::optional<journal::CounterSettings> CounterOptions::checked() const {
  if (!wanted_ && metrics_.empty() && kernels_.empty() && !launches_) return std::nullopt;
  journal::CounterSettings settings{.kernels = kernels_, .instructions = source_};
  if (launches_) settings.launches = *launches_;
  if (settings.launches < 1) throw InputError("--counter-launches must be at least 1");
  regex_t pattern{};
  if (regcomp(&pattern, kernels_.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw InputError(fmt::format("--counter-kernels '{}' is not an extended regular expression", kernels_));
  }
  regfree(&pattern);
  for (const std::string& list : metrics_) {
    std::istringstream names(list);
    for (std::string name; std::getline(names >> std::ws, name, ',');) settings.metrics.push_back(name);
  }
  std::erase(settings.metrics, "");
  return settings;
}

}  // namespace gpuwork::cli
