// A document as one HTML file. Its scripts draw the charts and timelines, and make tables sort, fold and link.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "reports/base/terminal_text.hpp"
#include "reports/base/version.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/render/layout.hpp"
#include "reports/render/output_format.hpp"
#include "reports/render/packed_column.hpp"
#include "reports/render/sources.hpp"
#include "reports/render/timeline_data.hpp"

namespace gpuwork {
namespace {

/// More than these are folded away, so that they do not bury the page.
constexpr std::size_t kOpenRows = 15, kOpenItems = 5, kOpenListings = 5;

constexpr std::array kColumnClasses{"number", "number share", "number interval", "word", "name", "name", "name",
                                    "name",   "plot"};
static_assert(kColumnClasses.size() == static_cast<std::size_t>(ColumnKind::bar) + 1);

std::size_t open_count(std::size_t count, std::size_t open) { return count <= open + open / 5 ? count : open; }

std::string html_attribute(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(R"( {}="{}")", name, xml_text(value));
}

/// Nothing without text.
std::string html_element(std::string_view tag, std::string_view classes, std::string_view text) {
  if (text.empty()) return "";
  return fmt::format("<{0}{1}>{2}</{0}>", tag, html_attribute("class", classes), xml_text(terminal_text(text)));
}

std::string_view tone_class(Tone tone) { return tone == Tone::plain ? "" : name_of(tone); }

std::string link_attributes(const Hyperlink& link) {
  const std::string stretch =
      link.kind == LinkKind::stretch ? fmt::format("{} {}", link.stretch.start, link.stretch.end) : "";
  return html_attribute("data-link", name_of(link.kind)) + html_attribute("data-name", link.name) +
         html_attribute("data-base", link.base_name) + html_attribute("data-stretch", stretch);
}

std::string html_bar(BarPart part, double share) {
  if (!(share > 0)) return "";
  return fmt::format(R"html(<span style="width:{:.2f}%;background:var(--{})"></span>)html", 100 * share, name_of(part));
}

std::string html_cell(const TableView& view, const Column& column, const Cell& cell) {
  using enum ColumnKind;
  std::string classes = kColumnClasses.at(static_cast<std::size_t>(column.kind)), attributes, content;
  if (cell.tone != Tone::plain) classes += fmt::format(" {}", name_of(cell.tone));
  if (cell.value && std::isfinite(*cell.value)) attributes += fmt::format(R"( data-value="{}")", *cell.value);
  if (cell.link) {
    attributes += link_attributes(*cell.link);
  } else if (column.kind == kernel || column.kind == name) {
    attributes += link_attributes({column.kind == kernel ? LinkKind::operations : LinkKind::ranges, cell.text});
  }
  if (column.kind == interval && !cell.figures.empty()) {
    attributes += R"( data-figures=")";
    for (const double figure : cell.figures) attributes += fmt::format("{:.6g} ", figure);
    attributes.back() = '"';
  }
  if (column.kind == bar) {
    for (std::size_t i = 0; i < cell.figures.size(); ++i) content += html_bar(column.parts[i], cell.figures[i]);
  }
  if (column.kind == share) content = html_bar(BarPart::compute, cell.value.value_or(0));
  if (!content.empty()) content = fmt::format(R"(<div class="bar">{}</div>)", content);
  content += xml_text(column.kind == kernel ? view.kernel_names.shorten(cell.text, kKernelNameWidth)
                                            : terminal_text(cell.text));
  return fmt::format(R"(<td class="{}"{}>{}</td>)", classes, attributes, content);
}

std::string html_listed_line(std::int64_t number, const ListedLine& line, bool after_gap) {
  std::string share, code = xml_text(terminal_text(line.text));
  if (line.share) {
    share = fmt::format(R"(<div class="bar">{}</div>{})", html_bar(BarPart::compute, *line.share),
                        xml_text(percent_cell(line.share).text));
  }
  for (const std::string& remark : line.remarks) code += html_element("p", "bad", remark);
  return fmt::format(R"(<tr{}><td class="number share">{}</td><td class="number line">{}</td>)"
                     R"(<td class="code">{}</td><td class="stall">{}</td></tr>)",
                     html_attribute("class", after_gap ? "after-gap" : ""), share, number, code,
                     xml_text(terminal_text(line.stall)));
}

std::string html_listed_file(const ListedFile& file) {
  std::string out = html_element("p", "faint", file.title) + html_element("p", "warning", file.fault) +
                    R"(<table><thead><tr><th scope="col" class="number share">Share</th>)"
                    R"(<th scope="col" class="number line">Line</th><th scope="col">Source</th>)"
                    R"(<th scope="col" class="stall">Waits mostly for</th></tr></thead><tbody>)";
  for (const auto& [number, line] : file.lines) {
    const bool after_gap = number != file.lines.begin()->first && !file.lines.contains(number - 1);
    out += html_listed_line(number, line, after_gap) + '\n';
  }
  return out + "</tbody></table>";
}

/// Writes the blocks of one topic after another.
struct HtmlWriter {
  std::string out;
  std::string_view heading;     ///< Of the topic.
  Json charts = Json::array();  ///< As `ChartData` in web/data.d.ts.
  std::size_t listings = 0;

  void title(std::string_view text) { out += html_element("h3", "", text == heading ? "" : text); }

  void operator()(const Prose& prose) {
    for (const auto& [text, tone] : prose.sentences) {
      out += html_element("p", tone == Tone::strong ? "verdict" : tone_class(tone), text);
    }
  }

  void operator()(const List& list) {
    if (list.items.empty()) return;
    title(list.title);
    const bool has_figures = !list.items.front().figure.empty();
    const char* opening = has_figures ? R"(<ul class="findings">)" : R"(<ul class="items">)";
    const std::size_t open = has_figures ? list.items.size() : open_count(list.items.size(), kOpenItems);
    out += opening;
    for (std::size_t i = 0; i < list.items.size(); ++i) {
      const Item& item = list.items[i];
      if (i == open) out += fmt::format("</ul><details><summary>{} more</summary>{}", list.items.size() - i, opening);
      out += fmt::format("<li{}>{}<div>", item.link ? link_attributes(*item.link) : "",
                         html_element("strong", "saving", item.figure));
      for (const auto& [text, tone] : item.sentences) out += html_element("p", tone_class(tone), text);
      out += "</div></li>\n";
    }
    out += open < list.items.size() ? "</ul></details>" : "</ul>";
  }

  void operator()(const Facts& facts) {
    out += R"(<div class="facts">)" + html_element("h3", "", facts.title) + "<dl>";
    for (const auto& [label, text] : facts.facts) out += html_element("dt", "", label) + html_element("dd", "", text);
    out += "</dl></div>";
  }

  void operator()(const Table& table) {
    const TableView view(table);
    out += fmt::format(R"(<div class="table"{}>)", html_attribute("data-key", table.key));
    title(table.title);
    out += html_element("p", "faint", table.note) + "<table><thead><tr>";
    std::string legend;
    for (const std::size_t i : view.columns) {
      const Column& column = table.columns[i];
      out += fmt::format(R"(<th scope="col" class="{}"{}>{}</th>)",
                         kColumnClasses.at(static_cast<std::size_t>(column.kind)),
                         html_attribute("data-key", column.name()), xml_text(terminal_text(column.title)));
      for (const BarPart part : column.parts) {
        legend += fmt::format(R"html(<li><span class="swatch" style="background:var(--{0})"></span>{0}</li>)html",
                              name_of(part));
      }
    }
    out += "</tr></thead><tbody>\n";
    for (std::size_t row = 0; row < view.rows.size(); ++row) {
      out += row < open_count(view.rows.size(), kOpenRows) ? "<tr>" : "<tr hidden>";
      for (const std::size_t i : view.columns) out += html_cell(view, table.columns[i], cell_at(view.rows[row], i));
      out += "</tr>\n";
    }
    out += "</tbody></table>" + html_element("p", "faint", view.left_out);
    out += legend.empty() ? "</div>" : R"(<ul class="legend">)" + legend + "</ul></div>";
  }

  void operator()(const Listing& listing) {
    out +=
        fmt::format(R"(<details class="listing"{}><summary>{} {}</summary>)", listings++ < kOpenListings ? " open" : "",
                    html_element("strong", "", listing.title), html_element("span", "faint", listing.note));
    for (const ListedFile& file : listing.files) out += html_listed_file(file);
    out += "</details>";
  }

  void chart(std::string_view kind, Json data) {
    out += R"(<div class="drawing"></div>)";
    charts.push_back(json_object({{"kind", kind}, {"data", std::move(data)}}));
  }

  void operator()(const Chart& block) { chart(block.kind, *block.data); }

  void operator()(const Timelines& timelines) {
    Json runs;
    for (const Run* run : timelines.runs) runs.push_back(timeline_data(*run, timelines.code));
    if (std::ranges::all_of(runs, &Json::is_null)) return;
    const auto& view = timelines.first_view;
    const Json first_view = view ? json_object({{"start", view->start}, {"end", view->end}}) : Json();
    chart("timelines", json_object({{"runs", std::move(runs)}, {"first_view", first_view}}));
  }
};

/// The menu and the main part.
std::string html_body(const Document& document, HtmlWriter& writer) {
  std::string menu, sections;
  for (const std::string_view heading : kNames<Topic>) {
    const Topic topic = enum_named<Topic>(heading).value_or(Topic::more);
    writer.heading = heading;
    writer.out.clear();
    if (topic == Topic::verdict && document.conclusion) {
      const auto& [text, tone] = document.conclusion->headline;
      writer.out += html_element("p", fmt::format("verdict {}", name_of(tone)), text);
      for (const List& reasons : document.conclusion->reasons) writer(reasons);
    }
    for (const Section& section : document.sections) {
      if (section.topic == topic) std::visit(writer, section.block);
    }
    if (writer.out.empty()) continue;
    std::string id(heading);
    std::ranges::transform(id, id.begin(), [](unsigned char c) { return c == ' ' ? '-' : std::tolower(c); });
    menu += fmt::format(R"(<a href="#{}">{}</a>)", id, heading);
    const bool one_at_a_time = topic == Topic::workloads || topic == Topic::more;
    sections += fmt::format("<section id=\"{}\"{}><h2>{}</h2>\n{}</section>\n", id,
                            one_at_a_time ? R"( class="tabs")" : "", heading, writer.out);
  }
  return fmt::format(
      "<nav><strong>gpuwork</strong>{}</nav>\n<main aria-busy=\"true\"><header>{}{}</header>\n{}"
      "<p class=\"faint\">Made by gpuwork {}</p></main>",
      menu, html_element("h1", "", document.title), html_element("p", "faint", document.subtitle), sections, version());
}

/// An import map lets the scripts stay ordinary modules inside one file, with no bundler.
std::string html_sources() {
  std::string out, imports;
  for (const auto& [name, text] : page_sources()) {
    if (name.ends_with(".css")) {
      out += fmt::format("<style>\n{}</style>\n", text);
    } else if (name.ends_with(".min.js")) {
      out += fmt::format("<script>\n{}</script>\n", text);
    } else if (name.ends_with(".js")) {
      imports +=
          fmt::format("{}\n\"page/{}\": \"data:text/javascript;charset=utf-8;base64,{}\"", imports.empty() ? "" : ",",
                      name, base64_text(fmt::format("{}//# sourceURL=page/{}\n", text, name)));
    }
  }
  return out + fmt::format(R"(<script type="importmap">{{"imports": {{{}}}}}</script>)", imports);
}

/// In JSON a '<' can stand only inside a string, and without one nothing ends the script element around it.
std::string json_inside_script(Json json) {
  std::string safe;
  for (const char c : json_text(std::move(json), JsonLayout::one_line)) {
    c == '<' ? safe += "\\u003c" : safe += c;
  }
  return safe;
}

void write_html(const Result& result, const Style& /*style*/, const ByteSink& sink) {
  std::string_view rest = std::ranges::find(page_sources(), "page.html", &PageSource::name)->text;
  const auto fill = [&](std::string_view mark, std::string_view text) {
    const std::size_t at = rest.find(mark);
    sink(rest.substr(0, at));
    sink(text);
    rest.remove_prefix(at + mark.size());
  };
  HtmlWriter writer;
  {
    const Document document = result.document(Depth::appendix);
    fill("<!-- title -->", xml_text(terminal_text(document.title)));
    fill("<!-- sources -->", html_sources());
    fill("<!-- body -->", html_body(document, writer));
  }
  fill("<!-- result -->", json_inside_script(result.json()));
  fill("<!-- charts -->", json_inside_script(std::move(writer.charts)));
  sink(rest);
}

}  // namespace

extern const OutputFormat kHtmlFormat{"html", ".html", Form::page, write_html};

}  // namespace gpuwork
