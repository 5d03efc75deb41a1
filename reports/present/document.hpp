// A result in words and tables, in the order of reading. All its text is raw: the renderers escape it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reports/base/error.hpp"
#include "reports/formats/json/json_fwd.hpp"
#include "reports/model/own_code.hpp"
#include "reports/present/table.hpp"

namespace gpuwork {

struct Run;

struct Sentence {
  std::string text;
  Tone tone = Tone::plain;
};

struct Prose {
  std::vector<Sentence> sentences;
  bool also_warned = false;  ///< The command says them on standard error too.
};

struct Item {
  std::vector<Sentence> sentences;
  std::string figure;  ///< A figure of the first sentence, which may be set beside it.
  std::optional<Hyperlink> link;
};

struct List {
  std::string title;
  std::vector<Item> items;
};

/// An item for each sentence, up to `most`.
List list_of(const std::vector<std::string>& sentences, Tone tone = Tone::plain, std::size_t most = kAllRows);

struct Fact {
  std::string label, text;

  auto operator<=>(const Fact&) const = default;
};

struct Facts {
  std::string title;
  std::vector<Fact> facts;
};

/// render/web/data.d.ts describes the data of each kind.
struct Chart {
  std::string kind;
  std::shared_ptr<const Json> data;
};

/// Of one run, or of a base and a new one on one scale.
struct Timelines {
  std::vector<const Run*> runs;
  std::optional<Interval> first_view;  ///< Of one run; by default all its GPU work.
  CodeBoundary code;
};

struct ListedLine {
  std::string text;
  std::optional<double> share;
  std::string stall;
  std::vector<std::string> remarks;
};

struct ListedFile {
  std::string title;
  std::string fault;                         ///< Why its lines have no text.
  std::map<std::int64_t, ListedLine> lines;  ///< By their numbers.
};

/// The source of a kernel. Only a page shows it.
struct Listing {
  std::string title, note;
  std::vector<ListedFile> files;
};

using Block = std::variant<Prose, List, Facts, Table, Chart, Timelines, Listing>;

/// Where a document can be browsed, its sections are gathered under these headings, in this order.
enum class Topic : std::uint8_t {
  verdict,
  figures,
  benchmarks,
  times,
  changes,
  bandwidth,
  roofline,
  samples,
  trends,
  exact_changes,
  hardware,
  timeline,
  flame_graph,
  lines,
  kernels,
  source,
  ranges,
  workloads,
  more,
  machine
};
template <>
inline constexpr auto kNames<Topic> = std::to_array<std::string_view>(
    {"Verdict", "Figures", "Benchmarks",    "Times",     "Changes",     "Bandwidth",   "Roofline",
     "Samples", "Trends",  "Exact changes", "Hardware",  "Timeline",    "Flame graph", "Lines",
     "Kernels", "Source",  "Ranges",        "Workloads", "More tables", "Machine"});

struct Section {
  Topic topic = Topic::more;
  Block block;
};

/// What a command that judges concludes. A renderer puts it where its reader looks first.
struct Conclusion {
  Sentence headline;
  std::vector<List> reasons;
};

/// "Passed", "Failed" or "Cannot judge"
std::string outcome_word(ExitCode exit_code);
Sentence headline_of(ExitCode exit_code, std::string text);

struct Document {
  Depth depth = Depth::brief;
  std::string title, subtitle;  ///< For a file that is read apart from its command.
  std::optional<Conclusion> conclusion;
  std::vector<Section> sections;

  /// Leaves out a block that is empty, or that only a reader who asks for more than `depth` gets. A sentence or a
  /// fact without text is left out too.
  void add(Topic topic, Block block, Depth least = Depth::brief);
  /// `count` in a brief document, and otherwise all.
  [[nodiscard]] std::size_t at_most(std::size_t count) const { return depth == Depth::brief ? count : kAllRows; }
};

}  // namespace gpuwork
