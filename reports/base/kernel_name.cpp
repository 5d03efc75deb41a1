#include "reports/base/kernel_name.hpp"

#include <cctype>

#include "reports/base/terminal_text.hpp"
#include "reports/base/utf8.hpp"

namespace gpuwork {
namespace {

bool is_identifier_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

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
    if (name.substr(i).starts_with("::") && !kept.empty() && is_identifier_character(kept.back())) {
      while (!kept.empty() && is_identifier_character(kept.back())) kept.pop_back();
      ++i;
    } else {
      kept += name[i];
    }
  }
  return kept;
}

}  // namespace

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

}  // namespace gpuwork
