#include "reports/present/line_words.hpp"

#include <fmt/core.h>

#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/terminal_text.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kCodeNameWidth = 80;
/// A line with this share stands for the whole.
constexpr double kAllButTheWhole = 0.9;

std::string code_name(std::string_view name) { return elide(terminal_text(name), kCodeNameWidth); }

}  // namespace

LineWords::LineWords(const Timeline& timeline)
    : tails_(transformed(timeline.frames, [](const Frame& frame) { return std::string_view(frame.file); })) {}

std::string LineWords::name(const CodeLine& line) const {
  if (line.file.empty()) return code_name(line.function);
  std::string file = code_name(tails_(line.file));
  if (line.line > 0) file += fmt::format(":{}", line.line);
  if (line.is_exact() || line.function.empty()) return file;
  return fmt::format("{} ({})", code_name(line.function), file);
}

std::string LineWords::label(const CodeLine& line) const {
  if (!line.is_exact()) return "in " + name(line);
  return line.function.empty() ? name(line) : fmt::format("{} in {}", name(line), code_name(line.function));
}

std::string LineWords::place(const CitedLine& line) const {
  if (line.before && line.launched) return "before the work of " + name(line);
  if (line.before) return (line.is_exact() ? "before " : "before a call in ") + name(line);
  return (line.is_exact() ? "at " : "in ") + name(line);
}

std::string LineWords::places(const Origin& origin) const {
  if (origin.lines.empty()) return "";
  const CitedLine& first = origin.lines.front();
  if (first.share >= kAllButTheWhole) return place(first);
  if (origin.lines.size() == 1) return "partly " + place(first);
  if (origin.lines.size() == 2) return fmt::format("{} and {}", place(first), place(origin.lines.back()));
  return fmt::format("{} and {}", place(first),
                     counted(std::ssize(origin.lines) - 1, first.is_exact() ? "other line" : "other place"));
}

std::string LineWords::describe(const Origin& origin) const {
  std::string text = places(origin);
  if (origin.garbage_collection) return fmt::format("{}{}in {}", text, text.empty() ? "" : ", ", kGarbageCollection);
  if (origin.callee && origin.lines.front().share >= kAllButTheWhole)
    text += ", in " + name({.file = origin.callee->file, .function = origin.callee->function});
  return text;
}

}  // namespace gpuwork
