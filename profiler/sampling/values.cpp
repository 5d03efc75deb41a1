#include "profiler/sampling/values.hpp"

#include <fmt/core.h>

#include "reports/base/error.hpp"
#include "reports/base/quantity.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kMostValues = 1000;

void append_range(std::vector<std::int64_t>& values, std::string_view range, std::size_t dots) {
  const std::size_t colon = range.find(':', dots);
  std::string_view step_text = colon == std::string_view::npos ? "x2" : range.substr(colon + 1);
  const bool multiplies = step_text.starts_with('x') || step_text.starts_with('*');
  if (multiplies || step_text.starts_with('+')) step_text.remove_prefix(1);
  const std::int64_t step = parse_count(step_text);
  const std::int64_t first = parse_count(range.substr(0, dots));
  const std::int64_t last = parse_count(range.substr(0, colon).substr(dots + 2));
  if (first > last || step < (multiplies ? 2 : 1) || (multiplies && first < 1)) {
    throw InputError(fmt::format("the range '{}' does not rise; write it like 1Ki..64Mi:x4 or 100..500:+100", range));
  }
  for (std::int64_t value = first; value <= last;) {
    if (values.size() == kMostValues) throw InputError(fmt::format("'{}' has over {} values", range, kMostValues));
    values.push_back(value);
    if (multiplies ? __builtin_mul_overflow(value, step, &value) : __builtin_add_overflow(value, step, &value)) break;
  }
}

}  // namespace

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::vector<std::int64_t> parse_values(std::string_view text) {
  std::vector<std::int64_t> values;
  for (const std::string& part : split_at(text, ',')) {
    if (const std::size_t dots = part.find(".."); dots != std::string::npos) {
      append_range(values, part, dots);
    } else {
      values.push_back(parse_count(part));
    }
  }
  return values;
}

}  // namespace gpuwork
