#include "reports/views/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cmath>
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

bool is_word_character(char c) { return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

/// "void ns::f<int>(int*)" gives "ns::f<int>".
std::string_view without_signature(std::string_view name) {
  if (name.ends_with(')')) {
    int depth = 0;
    for (std::size_t i = name.size(); i-- > 1;) {
      depth += static_cast<int>(name[i] == ')') - static_cast<int>(name[i] == '(');
      if (depth > 0) continue;
      if (name[i - 1] != ' ') name = name.substr(0, i);
      break;
    }
  }
  if (name.starts_with("void ")) name.remove_prefix(5);
  return name;
}

std::string with_templates_to_depth(std::string_view name, int most) {
  std::string kept;
  int depth = 0;
  for (const char c : name) {
    if (c == '>' && depth > 0) --depth;
    if (depth <= most) kept += c;
    if (c == '<' && depth++ == most) kept += "…";
  }
  return kept;
}

std::string without_namespaces(std::string_view name) {
  std::string kept;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name.substr(i).starts_with("::") && !kept.empty() && (is_word_character(kept.back()) || kept.back() == '_')) {
      while (!kept.empty() && (is_word_character(kept.back()) || kept.back() == '_')) kept.pop_back();
      ++i;
    } else {
      kept += name[i];
    }
  }
  return kept;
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

std::string markdown_text(std::string_view text) {
  const std::string line = terminal_text(text);
  std::string safe;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool inside_word = i > 0 && is_word_character(line[i - 1]) && is_word_character(line[i + 1]);
    const bool opens_list = i == 0 && (c == '-' || c == '+') && line[1] == ' ';
    if (c == '<' || c == '>' || c == '&') {
      safe += c == '&' ? "&amp;" : fmt::format("&{}t;", c == '<' ? 'l' : 'g');
      continue;
    }
    if (std::string_view("\\`*[]|~#$@").find(c) != std::string_view::npos || (c == '_' && !inside_word) || opens_list) {
      safe += '\\';
    }
    safe += c;
  }
  return safe;
}

std::string csv_text(std::string_view text) {
  std::string field = terminal_text(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && field.find_first_of("=+-@") == first) field.insert(0, "'");
  if (field.find_first_of("\",;") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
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

std::string short_kernel_name(std::string_view name, std::size_t width) {
  std::string bare = terminal_text(without_signature(name));
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = bare.find(kAnonymous, at)) != std::string::npos;) bare.erase(at, kAnonymous.size());
  if (text_width(bare) <= width) return bare;
  // What tells PyTorch's and CUB's kernels apart is a functor among the template arguments, so namespaces go first.
  bare = without_namespaces(bare);
  for (int depth = 4; depth > 0 && text_width(bare) > width; --depth) bare = with_templates_to_depth(bare, depth);
  if (text_width(bare) <= width) return bare;
  std::string cut;
  for (std::string_view rest = bare; text_width(cut) + 2 < width;) append_character(cut, take_character(rest));
  return bare.find('<') < cut.size() ? cut + "…" : elide(bare, width);
}

std::string format_count(long long count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

std::string format_percent(double fraction) {
  const double size = std::abs(100 * fraction);
  int decimals = size < 0.995 ? 2 : 1;
  if (size == 0 || size >= 9.95) decimals = 0;
  return fmt::format("{:.{}f}%", 100 * fraction, decimals);
}

std::string format_number(double value) {
  const double size = std::abs(value);
  if (!(size < 1e15) || size < 1e-6) return fmt::format("{:.3g}", value);
  if (size >= 99.95) return format_count(std::llround(value));
  return fmt::format("{:.{}f}", value, 2 - static_cast<int>(std::floor(std::log10(size / 0.9995))));
}

std::string counted(long long count, std::string_view noun) {
  const char* plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

}  // namespace gpuwork
