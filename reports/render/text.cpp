// A document as text for a terminal, which leaves the eye at the end: there goes the conclusion.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/render/layout.hpp"
#include "reports/render/output_format.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kColumnGap = 2, kNarrowestName = 16, kLabelWidth = 10, kBarWidthPerPart = 4;
constexpr std::array<const char*, kNames<BarPart>.size()> kGlyphs{"█", "▓", "▒", "▒", "▓", "░", "·"};

const char* glyph_of(BarPart part) { return kGlyphs.at(static_cast<std::size_t>(part)); }

std::string repeated(std::string_view glyph, std::size_t count) {
  std::string text;
  while (count-- > 0) text += glyph;
  return text;
}

/// Each place goes to the part that is owed the most, so that a sliver never gets one by the luck of rounding.
std::string bar_text(const Column& column, std::vector<double> owed) {
  const std::size_t width = kBarWidthPerPart * owed.size();
  for (double& share : owed) share *= static_cast<double>(width);
  std::vector<std::size_t> lengths(owed.size());
  for (std::size_t place = 0; place < width; ++place) {
    const auto most = std::ranges::max_element(owed);
    *most -= 1;
    ++lengths[most - owed.begin()];
  }
  std::string bar;
  for (std::size_t i = 0; i < lengths.size(); ++i) bar += repeated(glyph_of(column.parts[i]), lengths[i]);
  return bar;
}

struct TextColumn {
  const Column* column = nullptr;
  std::size_t position = 0, width = 0;
  const KernelNames* kernel_names = nullptr;

  [[nodiscard]] std::vector<std::string> lines(const Cell& cell) const {
    if (!cell.figures.empty() && column->kind == ColumnKind::bar) return {bar_text(*column, cell.figures)};
    if (column->kind == ColumnKind::kernel) return {kernel_names->shorten(cell.text, width)};
    if (column->kind == ColumnKind::prose) return wrap_text(terminal_text(cell.text), width);
    return {elide(terminal_text(cell.text), width)};
  }

  [[nodiscard]] std::size_t spare() const {
    const bool gives = !is_numeric(column->kind) && column->kind != ColumnKind::word && column->kind != ColumnKind::bar;
    return gives && width > kNarrowestName ? width - kNarrowestName : 0;
  }
};

std::vector<TextColumn> measured_columns(const Table& table, const TableView& view) {
  std::vector<TextColumn> columns;
  for (const std::size_t i : view.columns) {
    const TextColumn unbounded{&table.columns[i], i, SIZE_MAX, &view.kernel_names};
    std::size_t width = text_width(terminal_text(table.columns[i].title));
    for (const auto& row : view.rows) width = std::max(width, text_width(unbounded.lines(cell_at(row, i)).front()));
    columns.push_back({&table.columns[i], i, width, &view.kernel_names});
  }
  return columns;
}

std::size_t total_width(const std::vector<TextColumn>& columns) {
  std::size_t total = 0;
  for (const TextColumn& column : columns) total += column.width + (total > 0 ? kColumnGap : 0);
  return total;
}

/// Takes from the widest column that can give, until all fit.
void fit_columns(std::vector<TextColumn>& columns, std::size_t width) {
  for (TextColumn& column : columns) {
    if (column.spare() > 0) column.width = std::min(column.width, width);
  }
  for (std::size_t total = total_width(columns); total > width; --total) {
    const auto widest = std::ranges::max_element(columns, {}, &TextColumn::spare);
    if (widest->spare() == 0) break;
    --widest->width;
  }
}

struct TextWriter {
  Style style;
  std::string out;
  std::set<std::string> legends;

  /// `opening` is `indent` wide.
  void wrapped(std::string_view text, Tone tone, std::string opening = "", std::size_t indent = 0) {
    if (text.empty()) return;
    for (const std::string& line : wrap_text(terminal_text(text), style.width - indent)) {
      out += opening + coloured(line, tone, style) + '\n';
      opening.assign(indent, ' ');
    }
  }

  void operator()(const Prose& prose) {
    if (prose.also_warned) return;
    for (const auto& [text, tone] : prose.sentences) wrapped(text, tone);
    out += '\n';
  }

  void operator()(const List& list) {
    if (list.items.empty()) return;
    wrapped(list.title, Tone::strong);
    for (const Item& item : list.items) {
      for (const char* opening = "- "; const auto& [text, tone] : item.sentences) {
        wrapped(text, tone, opening, 2);
        opening = "  ";
      }
    }
    out += '\n';
  }

  void operator()(const Facts& facts) {
    for (const auto& [label, text] : facts.facts) {
      const std::string shown = elide(terminal_text(label), kLabelWidth - 1);
      wrapped(elide(terminal_text(text), 3 * (style.width - kLabelWidth)), Tone::plain,
              coloured(shown, Tone::faint, style) + std::string(kLabelWidth - text_width(shown), ' '), kLabelWidth);
    }
    out += '\n';
  }

  void row(const std::vector<Cell>& cells, const std::vector<TextColumn>& columns, std::size_t indent) {
    std::vector<std::vector<std::string>> lines;
    std::size_t height = 1;
    for (const TextColumn& column : columns) {
      height = std::max(height, lines.emplace_back(column.lines(cell_at(cells, column.position))).size());
    }
    for (std::size_t line = 0; line < height; ++line) {
      out.append(indent, ' ');
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::string text = line < lines[i].size() ? lines[i][line] : "";
        const std::size_t padding = columns[i].width - std::min(columns[i].width, text_width(text));
        const bool right = is_numeric(columns[i].column->kind);
        out.append(right ? padding : 0, ' ');
        out += coloured(text, cell_at(cells, columns[i].position).tone, style);
        out.append((right ? 0 : padding) + kColumnGap, ' ');
      }
      out.erase(out.find_last_not_of(' ') + 1);
      out += '\n';
    }
  }

  /// Only below the first table with such a bar.
  void legend(const Column& column) {
    const auto keys =
        transformed(column.parts, [](BarPart part) { return fmt::format("{} {}", glyph_of(part), name_of(part)); });
    const std::string text = fmt::format("{}: {}", column.title, join(keys, ", "));
    if (!keys.empty() && legends.insert(text).second) wrapped(text, Tone::faint);
  }

  void operator()(const Table& table) {
    const TableView view(table);
    wrapped(table.title, Tone::strong);
    wrapped(table.note, Tone::faint);
    std::vector<TextColumn> columns = measured_columns(table, view);
    // A group's name is often too long to share a line with the figures. Then it stands above its rows.
    const bool stacked = total_width(columns) > style.width && columns.front().column->kind == ColumnKind::group;
    const std::size_t indent = stacked ? 2 : 0;
    if (stacked) columns.erase(columns.begin());
    fit_columns(columns, style.width - indent);
    std::vector<Cell> titles(table.columns.size()), rules(table.columns.size());
    for (const auto& [column, position, width, names] : columns) {
      titles[position] = {column->title, Tone::strong};
      rules[position] = {repeated("─", width), Tone::faint};
    }
    row(titles, columns, indent);
    row(rules, columns, indent);
    const auto group_of = [](const Cell& cell) { return std::tie(cell.text, cell.link ? cell.link->name : cell.text); };
    for (const Cell* above = nullptr; const auto& cells : view.rows) {
      if (stacked && (above == nullptr || group_of(*above) != group_of(cells.front()))) {
        above = &cells.front();
        out += elide(terminal_text(above->text), style.width) + '\n';
      }
      row(cells, columns, indent);
    }
    wrapped(view.left_out, Tone::faint);
    for (const TextColumn& column : columns) legend(*column.column);
    out += '\n';
  }

  void operator()(const Chart& /*chart*/) {}
  void operator()(const Timelines& /*timelines*/) {}
  void operator()(const Listing& /*listing*/) {}
};

void write_text(const Result& result, const Style& style, const ByteSink& sink) {
  const Document document = result.document(style.depth);
  TextWriter writer{style};
  for (const Section& section : document.sections) std::visit(writer, section.block);
  if (document.conclusion) {
    for (const List& reasons : document.conclusion->reasons) writer(reasons);
    writer.wrapped(document.conclusion->headline.text, document.conclusion->headline.tone);
  }
  sink(without_last_blank_line(writer.out));
}

}  // namespace

extern const OutputFormat kTextFormat{"text", ".txt", Form::document, write_text};

}  // namespace gpuwork
