#include "reports/formats/json/compact_integers.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace gpuwork {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Digits {
  std::int64_t value = 0;
  int count = 0;
};

/// Up to eight, all at once: a branch for each digit would be most of the time of reading a report.
[[gnu::always_inline]] inline Digits leading_digits(const char* text) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word ^= '0' * kEachByte;
  // A carry can only spoil the bytes after the first that is no digit.
  const int count = std::countr_zero(((word + (0x80 - 10) * kEachByte) | word) & (0x80 * kEachByte)) / 8;
  if (count == 0) return {};
  word <<= static_cast<unsigned>(64 - 8 * count);
  word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FFU;
  word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFFU;
  return {static_cast<std::int64_t>((word * 10'000 + (word >> 32U)) & 0xFFFFFFFFU), count};
}

[[gnu::always_inline]] inline Digits up_to_sixteen_digits(const char* text) {
  static constexpr std::array<std::int64_t, 9> kPowers{1,       10,        100,        1000,       10'000,
                                                       100'000, 1'000'000, 10'000'000, 100'000'000};
  const Digits high = leading_digits(text);
  if (high.count < 8) return high;
  const Digits low = leading_digits(text + 8);
  return {high.value * kPowers[low.count] + low.value, 8 + low.count};
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

std::size_t take_compact_integers(const char*& next, const char* end, const IntegerReader& reader,
                                  std::span<std::int64_t> numbers) {
  const std::int64_t least = reader.least, most = reader.most;
  const char* place = next;
  std::size_t count = 0;
  while (count < numbers.size() && end - place >= kCompactIntegerRoom) {
    const char* after = place;
    std::int64_t number = 0;
    if (is_digit(place[0]) && place[1] == ',') {
      number = *after++ - '0';
    } else if (std::memcmp(place, "null", 4) == 0 && reader.null) {
      number = *reader.null;
      after += 4;
    } else {
      const bool negative = *place == '-';
      if (negative) ++after;
      const Digits digits = up_to_sixteen_digits(after);
      if (digits.count == 0 || *after == '0') break;
      number = negative ? -digits.value : digits.value;
      after += digits.count;
    }
    if (*after != ',' || !(is_digit(after[1]) || after[1] == 'n' || after[1] == '-') || number < least || number > most)
      break;
    numbers[count++] = number;
    place = after + 1;
  }
  next = place;
  return count;
}

}  // namespace gpuwork
