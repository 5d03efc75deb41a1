// The library's own copy of a call's arguments or results. python/gpuwork/_values.py says where they lie.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/formats/json/json_fwd.hpp"

namespace gpuwork::python {

/// An array, or anything else as a text.
struct HeldValue {
  std::string path;  ///< Such as "output[1]".
  std::string type;  ///< NumPy's name for that of the elements. Empty if it is no array.
  std::string text;
  bool readable = true;  ///< Otherwise `text` says what it is.
  std::vector<std::int64_t> shape;
  bool on_gpu = false;
  bool repeats_elements = false;          ///< As a broadcast does.
  std::uintptr_t address = 0, limit = 0;  ///< Of the memory that it spans.
  std::string bytes;                      ///< In row-major order, without gaps.

  [[nodiscard]] bool is_array() const { return !type.empty(); }
  [[nodiscard]] bool overlaps(const HeldValue& other) const { return address < other.limit && other.address < limit; }
  [[nodiscard]] bool holds_same(const HeldValue& other) const {
    return path == other.path && type == other.type && text == other.text && shape == other.shape &&
           bytes == other.bytes;
  }
  [[nodiscard]] std::size_t digest() const;
};

using HeldValues = std::vector<HeldValue>;

/// Reads the memory itself, so that none of the framework's code runs. All that it gives a GPU to do are downloads.
HeldValues read_values(const Json& descriptions);

std::size_t digest_of(const HeldValues& values);

}  // namespace gpuwork::python
