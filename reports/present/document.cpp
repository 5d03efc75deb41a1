#include "reports/present/document.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuwork {
namespace {

/// Each says whether anything is left of the block.
struct DropBlanks {
  template <class Part>
  static bool some_text(std::vector<Part>& parts) {
    std::erase_if(parts, [](const Part& part) { return part.text.empty(); });
    return !parts.empty();
  }
  bool operator()(Prose& prose) const { return some_text(prose.sentences); }
  bool operator()(Facts& facts) const { return some_text(facts.facts); }
  bool operator()(List& list) const { return !list.items.empty(); }
  bool operator()(Table& table) const { return !table.rows.empty(); }
  bool operator()(Chart& chart) const { return chart.data != nullptr; }
  bool operator()(Timelines& timelines) const { return !timelines.runs.empty(); }
  bool operator()(Listing& listing) const { return !listing.files.empty(); }
};

}  // namespace

List list_of(const std::vector<std::string>& sentences, Tone tone, std::size_t most) {
  List list;
  const auto add = [&](Sentence sentence) { list.items.emplace_back().sentences.push_back(std::move(sentence)); };
  for (std::size_t i = 0; i < std::min(sentences.size(), most); ++i) add({sentences[i], tone});
  if (sentences.size() > most) {
    add({fmt::format("and {} more; --format json has all", sentences.size() - most), Tone::faint});
  }
  return list;
}

std::string outcome_word(ExitCode exit_code) {
  if (exit_code == kExitCannotJudge) return "Cannot judge";
  return exit_code == kExitOk ? "Passed" : "Failed";
}

Sentence headline_of(ExitCode exit_code, std::string text) {
  return {std::move(text), exit_code == kExitOk ? Tone::good : Tone::bad};
}

void Document::add(Topic topic, Block block, Depth least) {
  if (auto* table = std::get_if<Table>(&block)) {
    for (Column& column : table->columns) {
      if (column.least > depth) column.title.clear();
    }
  }
  if (least <= depth && std::visit(DropBlanks(), block)) sections.push_back({topic, std::move(block)});
}

}  // namespace gpuwork
