#include "reports/formats/tracer_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/journal/loss.hpp"
#include "reports/model/check.hpp"

namespace gpuwork {
namespace {

struct LossPhrase {
  std::string_view words;
  bool number_follows = false;  ///< It may be 0.
  bool only_ranges = false;     ///< The GPU's work is whole, so a warning is enough.
};

/// A message counts under the first that it has.
constexpr auto kLossPhrases = std::to_array<LossPhrase>({
    // Kineto
    {"Dropped ", true},
    {"stopped early? = ", true},
    {"Exceeded max GPU buffer count"},
    {"CollectTrace stopped by"},
    {"profiler activities will be missing"},
    // Nsight Systems
    {"CUPTI dropped ", true},
    {"CUPTI events dropped: ", true},
    {"CUPTI events might be missing"},
    {"Not all CUDA events"},
    {.words = "Not all NVTX events", .only_ranges = true},
});

/// "3,923 records" gives 3923, and a text that starts with no digit 0.
std::int64_t leading_count(std::string_view text) {
  std::int64_t count = 0;
  for (const char digit : text.substr(0, text.find_first_not_of("0123456789,"))) {
    if (digit != ',') count = std::min(count * 10 + (digit - '0'), kMaxTimeNs);
  }
  return count;
}

}  // namespace

void note_tracer_message(Run& run, std::string_view tracer, std::string_view message) {
  for (const LossPhrase& phrase : kLossPhrases) {
    const std::size_t found = message.find(phrase.words);
    if (found == std::string_view::npos) continue;
    const std::int64_t count = phrase.number_follows ? leading_count(message.substr(found + phrase.words.size())) : 1;
    if (count == 0) continue;
    if (!phrase.only_ranges) {
      std::int64_t& lost = run.loss[loss::kDroppedByTracer];
      lost = std::min(lost + count, kMaxTimeNs);
    }

    // Kineto's messages open with a time and a place in its source, and repeat for each buffer.
    if (const std::size_t place = message.find("] "); place < found) message.remove_prefix(place + 2);
    const auto quotes_it = [&](const std::string& warning) { return warning.find(phrase.words) != std::string::npos; };
    if (std::ranges::none_of(run.warnings, quotes_it))
      run.warnings.push_back(fmt::format("{} says: {}", tracer, message));
    return;
  }
}

}  // namespace gpuwork
