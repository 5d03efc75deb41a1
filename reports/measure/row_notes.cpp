#include "reports/measure/row_notes.hpp"

#include <algorithm>
#include <set>
#include <string_view>

namespace gpuwork {
namespace {

constexpr std::string_view kSkippedPrefix = "skipped: ";
constexpr std::string_view kWarningPrefix = "warning: ";

std::optional<std::string> skip_reason_in(const BenchmarkRepetition& repetition) {
  for (const auto& [name, value] : repetition.counters) {
    if (name.starts_with(kSkippedPrefix)) return name.substr(kSkippedPrefix.size());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> skip_reason(const Benchmark& benchmark) {
  const auto skipped = [](const BenchmarkRepetition& each) { return skip_reason_in(each).has_value(); };
  if (benchmark.failed() || benchmark.repetitions.empty() || !std::ranges::all_of(benchmark.repetitions, skipped))
    return std::nullopt;
  return skip_reason_in(benchmark.repetitions.front());
}

std::vector<std::string> row_notes(const Benchmark& benchmark) {
  std::set<std::string> notes;
  for (const BenchmarkRepetition& repetition : benchmark.repetitions) {
    if (const auto reason = skip_reason_in(repetition)) notes.insert("It was skipped: " + *reason + ".");
    for (const auto& [name, value] : repetition.counters) {
      if (name.starts_with(kWarningPrefix)) notes.insert(name.substr(kWarningPrefix.size()));
    }
  }
  return {notes.begin(), notes.end()};
}

}  // namespace gpuwork
