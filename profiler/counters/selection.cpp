#include "profiler/counters/selection.hpp"

#include <stdexcept>

#include "reports/base/lists.hpp"
#include "reports/journal/demangle.hpp"

namespace gpuwork::counters {

Selection::Selection(const journal::CounterSettings& settings)
    : launches_(settings.launches), counting_(!settings.in_rows) {
  if (regcomp(&filter_, settings.kernels.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::runtime_error("the kernel filter is no regular expression: " + settings.kernels);
  }
}

Selection::~Selection() { regfree(&filter_); }

void Selection::enter_row(std::optional<std::string> row) {
  counting_ = row.has_value();
  if (!row || row == row_) return;
  row_ = std::move(*row);
  kernels_.clear();
}

Selection::Kernel& Selection::kernel_of(const char* symbol) {
  if (const auto found = kernels_.find(symbol); found != kernels_.end()) return found->second;
  const std::string name = journal::demangled(symbol);
  // NCCL's kernels wait for their peers, which do not replay with them.
  const bool wanted = name.find("nccl") == std::string::npos && regexec(&filter_, name.c_str(), 0, nullptr, 0) == 0;
  return kernels_.emplace(symbol, Kernel{wanted}).first->second;
}

std::optional<SelectedLaunch> Selection::admit(const Launch& launch,
                                               std::optional<LaunchShape> (*describe)(const Launch&)) {
  if (!counting_ || launch.symbol == nullptr) return std::nullopt;
  Kernel& kernel = kernel_of(launch.symbol);
  if (!kernel.wanted) return std::nullopt;
  const std::tuple call(launch.context, launch.function, launch.shape);
  auto known = kernel.forms.find(call);
  if (known == kernel.forms.end()) {
    const auto shape = describe(launch);
    const Form form(shape, value_at(kernel.variants, std::pair(launch.context, shape)).value_or(0));
    if (kernel.counted.size() >= kMostShapes && !kernel.counted.contains(form)) {
      left_out_shapes_ = true;
      return std::nullopt;
    }
    ++kernel.variants[{launch.context, shape}];
    known = kernel.forms.emplace(call, form).first;
  }
  const auto& [shape, variant] = known->second;
  std::int64_t& counted = kernel.counted[known->second];
  if (counted == launches_) return std::nullopt;
  return SelectedLaunch{row_, journal::demangled(launch.symbol), counted++ % 2 == 1, shape, variant};
}

}  // namespace gpuwork::counters
