// A document as Markdown for a pull request, whose reader starts at the top: there goes the conclusion.
#include <fmt/core.h>

#include <cctype>

#include "reports/base/terminal_text.hpp"
#include "reports/render/layout.hpp"
#include "reports/render/output_format.hpp"

namespace gpuwork {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// With Markdown's and HTML's marks escaped. Safe in a table's cell.
std::string markdown_text(std::string_view text, Tone tone = Tone::plain) {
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
  return (tone == Tone::strong || tone == Tone::bad) && !safe.empty() ? "**" + safe + "**" : safe;
}

struct MarkdownWriter {
  std::string out;

  void paragraph(std::string_view opening, std::string_view text, Tone tone = Tone::plain) {
    if (!text.empty()) out += fmt::format("{}{}\n\n", opening, markdown_text(text, tone));
  }

  void operator()(const Prose& prose) {
    for (const auto& [text, tone] : prose.sentences) paragraph("", text, tone);
  }

  void operator()(const List& list) {
    if (list.items.empty()) return;
    paragraph("### ", list.title);
    for (const Item& item : list.items) {
      for (const char* opening = "-"; const auto& [text, tone] : item.sentences) {
        out += fmt::format("{} {}\n", opening, markdown_text(text, tone));
        opening = " ";
      }
    }
    out += '\n';
  }

  void operator()(const Facts& facts) {
    for (const auto& [label, text] : facts.facts) {
      out += fmt::format("- {}: {}\n", markdown_text(label, Tone::strong), markdown_text(text));
    }
    out += '\n';
  }

  void operator()(const Table& table) {
    TableView view(table);
    std::erase_if(view.columns, [&](std::size_t i) { return table.columns[i].kind == ColumnKind::bar; });
    paragraph("### ", table.title);
    paragraph("", table.note);
    std::string rule;
    for (const std::size_t i : view.columns) {
      out += fmt::format("| {} ", markdown_text(table.columns[i].title));
      rule += is_numeric(table.columns[i].kind) ? "|--:" : "|:--";
    }
    out += fmt::format("|\n{}|\n", rule);
    for (const auto& row : view.rows) {
      for (const std::size_t i : view.columns) {
        const Cell& cell = cell_at(row, i);
        const bool is_kernel = table.columns[i].kind == ColumnKind::kernel;
        const std::string text = is_kernel ? view.kernel_names.shorten(cell.text, kKernelNameWidth) : cell.text;
        out += fmt::format("| {} ", markdown_text(text, cell.tone));
      }
      out += "|\n";
    }
    out += '\n';
    paragraph("", view.left_out);
  }

  void operator()(const Chart& /*chart*/) {}
  void operator()(const Timelines& /*timelines*/) {}
  void operator()(const Listing& /*listing*/) {}
};

void write_markdown(const Result& result, const Style& style, const ByteSink& sink) {
  const Document document = result.document(style.depth);
  MarkdownWriter writer;
  if (document.conclusion) {
    writer.paragraph("### ", document.conclusion->headline.text);
    for (const List& reasons : document.conclusion->reasons) writer(reasons);
  }
  for (const Section& section : document.sections) std::visit(writer, section.block);
  sink(without_last_blank_line(writer.out));
}

}  // namespace

extern const OutputFormat kMarkdownFormat{"markdown", ".md", Form::document, write_markdown};

}  // namespace gpuwork
