// How far an array of floating-point numbers is from the expected one.
#pragma once

#include <optional>
#include <string>

#include "profiler/python/held_values.hpp"

namespace gpuwork::python {

struct Tolerance {
  std::optional<double> overall;     ///< Of the error's root mean square, as a share of that of the values.
  std::optional<double> rtol, atol;  ///< With either, each element is judged as by `allclose`, and nothing else.
};

struct Inaccuracy {
  bool slight = false;  ///< As rounding to a shorter type would leave it.
  std::string text;
};

/// The bits of the fraction, or none for a type whose elements must be equal.
std::optional<int> fraction_bits_of(const std::string& type);

/// The root mean square of the finite elements; 0 for a type that is not floating-point.
double magnitude_of(const HeldValue& value);

/// Both have the same shape and floating-point type. A few sums may cancel to nearly nothing by chance, so a small
/// array's error is held against `usual_magnitude` if that is larger than its own.
std::optional<Inaccuracy> find_inaccuracy(const HeldValue& found, const HeldValue& expected, const Tolerance& tolerance,
                                          double usual_magnitude);

}  // namespace gpuwork::python
