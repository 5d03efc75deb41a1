#include "reports/base/terminal_text.hpp"

#include <fmt/core.h>

#include <clocale>
#include <cwchar>

#include "reports/base/utf8.hpp"

namespace gpuwork {
namespace {

/// Control characters, line separators, and the marks that reorder text.
bool steers_display(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x200E || c == 0x200F || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

std::size_t character_width(char32_t c) {
  if (c < 0x300) return 1;
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(c));
  uselocale(before);
  return width < 0 ? 1 : static_cast<std::size_t>(width);
}

}  // namespace

std::string terminal_text(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const char32_t c = take_character(text);
    if (!steers_display(c)) {
      append_character(safe, c);
    } else if (c == '\n' || c == '\t') {
      safe += c == '\n' ? "\\n" : "\\t";
    } else {
      const auto code = static_cast<unsigned>(c);
      safe += c < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return safe;
}

std::size_t text_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += character_width(take_character(text));
  return width;
}

std::string elide(std::string_view text, std::size_t width) {
  std::size_t remaining = text_width(text);
  if (remaining <= width) return std::string(text);
  if (width == 0) return "";
  std::string kept;
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const char32_t c = take_character(rest);
    if (used + character_width(c) > width / 2) break;
    append_character(kept, c);
    used += character_width(c);
  }
  for (remaining -= used; used + 1 + remaining > width && !text.empty();) {
    remaining -= character_width(take_character(text));
  }
  return kept.append("…").append(text);
}

}  // namespace gpuwork
