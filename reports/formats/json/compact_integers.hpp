// Reads the elements of a list such as [17,null,4] without a parser.
#pragma once

#include <span>

#include "reports/formats/json/stream.hpp"

namespace gpuwork {

/// No element is taken that starts nearer to the end of the text than this.
inline constexpr std::ptrdiff_t kCompactIntegerRoom = 32;

/// Moves `next` over elements that `reader` accepts, that have up to 16 digits and no white space, and that another
/// follows. Returns how many it has put in `numbers`.
std::size_t take_compact_integers(const char*& next, const char* end, const IntegerReader& reader,
                                  std::span<std::int64_t> numbers);

}  // namespace gpuwork
