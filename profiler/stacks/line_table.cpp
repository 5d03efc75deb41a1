#include "profiler/stacks/line_table.hpp"

namespace gpuwork::stacks {
namespace {

/// Each pair of bytes has a length and a step of the line: CPython's Objects/lnotab_notes.txt.
std::int64_t line_in_pairs(std::string_view table, std::int64_t line, std::int64_t offset) {
  for (std::size_t i = 0; i + 1 < table.size(); i += 2) {
    const bool has_line = static_cast<std::int8_t>(table[i + 1]) != INT8_MIN;
    if (has_line) line += static_cast<std::int8_t>(table[i + 1]);
    offset -= static_cast<std::uint8_t>(table[i]);
    if (offset < 0) return has_line ? line : 0;
  }
  return 0;
}

/// Six bits a byte, the lowest first, and the sign in the lowest of all.
std::int64_t signed_number(std::string_view bytes) {
  std::int64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size() && i < 6; ++i) {
    bits |= std::int64_t{bytes[i] & 0x3f} << (6 * i);
    if ((bytes[i] & 0x40) == 0) break;
  }
  return bits % 2 == 0 ? bits / 2 : -(bits / 2);
}

/// Only an entry's first byte has its top bit set, and holds its form and length: CPython's Objects/locations.md.
std::int64_t line_in_locations(std::string_view table, std::int64_t line, std::int64_t offset) {
  constexpr int kSameLine = 10, kWithoutColumns = 13, kLong = 14, kNowhere = 15;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const auto first = static_cast<std::uint8_t>(table[i]);
    if (first < 0x80) continue;
    const int form = first >> 3 & 15;
    if (form == kWithoutColumns || form == kLong) line += signed_number(table.substr(i + 1));
    if (form > kSameLine && form < kWithoutColumns) line += form - kSameLine;
    offset -= std::int64_t{2} * ((first & 7) + 1);
    if (offset < 0) return form == kNowhere ? 0 : line;
  }
  return 0;
}

}  // namespace

std::int64_t line_of_instruction(int minor, std::string_view table, std::int64_t first_line, std::int64_t offset) {
  if (offset < 0) return first_line;
  return minor == 10 ? line_in_pairs(table, first_line, offset) : line_in_locations(table, first_line, offset);
}

}  // namespace gpuwork::stacks
