#include "profiler/python/accuracy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace gpuwork::python {
namespace {

struct FloatFormat {
  std::string_view type;
  int bytes = 0, fraction_bits = 0;
  double tolerance = 0;  ///< Above what another order of summing gives, and below one rounding to a much shorter type.
  bool has_infinity = true;
};

// A complex number counts as two. Python's own floats mostly come from `item()` of a float32.
constexpr auto kFloatFormats = std::to_array<FloatFormat>({{"float64", 8, 52, 1e-11},
                                                           {"complex128", 8, 52, 1e-11},
                                                           {"float", 8, 52, 3e-5},
                                                           {"float32", 4, 23, 3e-5},
                                                           {"complex64", 4, 23, 3e-5},
                                                           {"float16", 2, 10, 3e-3},
                                                           {"bfloat16", 2, 7, 1.5e-2},
                                                           {"float8_e4m3fn", 1, 3, 5e-2, false},
                                                           {"float8_e5m2", 1, 2, 1e-1}});

const FloatFormat* float_format(const std::string& type) {
  const auto* found = std::ranges::find(kFloatFormats, type, &FloatFormat::type);
  return found == kFloatFormats.end() ? nullptr : found;
}

double decode_short_float(const FloatFormat& format, int bits) {
  const int sign_bit = 8 * format.bytes - 1, one = 1 << format.fraction_bits;
  const int top_exponent = (1 << (sign_bit - format.fraction_bits)) - 1;
  const int exponent = (bits >> format.fraction_bits) & top_exponent, fraction = bits & (one - 1);
  const double sign = (bits >> sign_bit) != 0 ? -1 : 1;
  if (exponent == top_exponent && (format.has_infinity || fraction == one - 1))
    return fraction == 0 ? sign * std::numeric_limits<double>::infinity() : std::nan("");
  return sign * std::ldexp(exponent == 0 ? fraction : one + fraction,
                           std::max(exponent, 1) - top_exponent / 2 - format.fraction_bits);
}

/// Reads the elements of arrays of one type.
class FloatReader {
 public:
  explicit FloatReader(const FloatFormat& format) : bytes_(format.bytes) {
    if (bytes_ > 2) return;
    for (int bits = 0; bits < 1 << (8 * bytes_); ++bits) table_.push_back(decode_short_float(format, bits));
  }

  [[nodiscard]] std::size_t count(const HeldValue& value) const { return value.bytes.size() / bytes_; }

  [[nodiscard]] double at(const HeldValue& value, std::size_t i) const {
    if (bytes_ == 8) return load<double>(value, i);
    if (bytes_ == 4) return load<float>(value, i);
    return table_[bytes_ == 2 ? load<std::uint16_t>(value, i) : load<std::uint8_t>(value, i)];
  }

 private:
  template <class Element>
  static Element load(const HeldValue& value, std::size_t i) {
    Element element{};
    std::memcpy(&element, value.bytes.data() + i * sizeof element, sizeof element);
    return element;
  }

  int bytes_;
  std::vector<double> table_;
};

}  // namespace

std::optional<int> fraction_bits_of(const std::string& type) {
  const FloatFormat* format = float_format(type);
  return format == nullptr ? std::nullopt : std::optional(format->fraction_bits);
}

double magnitude_of(const HeldValue& value) {
  const FloatFormat* format = float_format(value.type);
  if (format == nullptr || value.bytes.empty()) return 0;
  const FloatReader reader(*format);
  const std::size_t count = reader.count(value);
  long double squares = 0;  // The square of a double may be beyond a double.
  for (std::size_t i = 0; i < count; ++i) {
    if (const double element = reader.at(value, i); std::isfinite(element))
      squares += static_cast<long double>(element) * element;
  }
  return static_cast<double>(std::sqrt(squares / count));
}

std::optional<Inaccuracy> find_inaccuracy(const HeldValue& found, const HeldValue& expected, const Tolerance& tolerance,
                                          double usual_magnitude) {
  constexpr std::size_t kFewElements = 64;
  constexpr double kElementFactor = 10, kMostRoundingError = 0.06;
  if (found.bytes == expected.bytes) return std::nullopt;
  const FloatFormat& format = *float_format(expected.type);
  const FloatReader reader(format);
  const std::size_t count = reader.count(expected);
  const double magnitude = std::max(magnitude_of(expected), count < kFewElements ? usual_magnitude : 0);
  const bool by_element = tolerance.rtol || tolerance.atol;
  const double allowed = tolerance.overall.value_or(format.tolerance);
  const double rtol = by_element ? tolerance.rtol.value_or(0) : kElementFactor * allowed;
  const double atol = by_element ? tolerance.atol.value_or(0) : kElementFactor * allowed * magnitude;

  double squares = 0;
  std::size_t touched = 0, outliers = 0, first_outlier = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double is = reader.at(found, i), should = reader.at(expected, i);
    if (is == should || (std::isnan(is) && std::isnan(should))) continue;
    const double error = std::abs(is - should);
    squares += (error / magnitude) * (error / magnitude);
    if (error > allowed * magnitude) ++touched;
    if (std::isfinite(error) && error <= atol + rtol * std::abs(should)) continue;
    if (outliers++ == 0) first_outlier = i;
  }
  const double overall = std::sqrt(squares / static_cast<double>(count));
  // Rounding touches most elements a little. A few that are far off are a mistake.
  const bool slight = overall <= kMostRoundingError && (outliers == 0 || std::max(touched, outliers) > count / 100);
  if (!by_element && overall > allowed && slight) {
    return Inaccuracy{true, fmt::format("has a relative error of {:.2g}, where {:.2g} is allowed for {}", overall,
                                        allowed, expected.type)};
  }
  if (outliers > 0) {
    return Inaccuracy{
        slight, fmt::format("differs in {} of {} elements: element {} is {:.9g}, and should be {:.9g}", outliers, count,
                            first_outlier, reader.at(found, first_outlier), reader.at(expected, first_outlier))};
  }
  if (by_element || overall <= allowed) return std::nullopt;
  return Inaccuracy{false, fmt::format("has a relative error of {:.2g}", overall)};
}

}  // namespace gpuwork::python
