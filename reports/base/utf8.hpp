// Text that may not be valid UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace gpuwork {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

/// Removes the first character from `text`, which must not be empty. A byte that starts none gives U+FFFD.
char32_t take_character(std::string_view& text);

void append_character(std::string& text, char32_t character);

/// With U+FFFD for each byte that is not part of a character.
std::string valid_utf8(std::string_view text);

}  // namespace gpuwork
