// The patterns with which users choose names.
#pragma once

#include <string_view>

namespace gpuwork {

/// `*` is any text and `?` one character; all else is literal.
bool fits_pattern(std::string_view pattern, std::string_view text);

}  // namespace gpuwork
