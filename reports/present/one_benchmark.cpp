#include "reports/present/one_benchmark.hpp"

#include <algorithm>

#include "reports/summary/summary.hpp"

namespace gpuwork {
namespace {

Table iteration_work_table(const Document& document, const BenchmarkSummary& row) {
  constexpr std::size_t kMostRows = 20;
  Table table{.columns = {{"Work", ColumnKind::kernel}, {"Count"}, {"Time"}, {"Bytes"}},
              .most_rows = document.at_most(kMostRows)};
  for (const WorkSummary& each : row.work) {
    table.rows.push_back({{each.work.name},
                          count_cell(each.count),
                          duration_cell(each.time_ns.median),
                          each.bytes > 0 ? bytes_cell(each.bytes) : Cell{}});
  }
  if (table.rows.size() > table.most_rows) {
    std::ranges::stable_sort(table.rows, std::greater(), [](const std::vector<Cell>& cells) { return cells[2].value; });
  }
  return table;
}

}  // namespace

Result result_of_one_benchmark(const Run& run, const Summary& summary) {
  Result result = result_of(run, summary);
  result.document = [whole = result.document, &summary](Depth depth) {
    Document document = whole(depth);
    const auto legend = std::ranges::find_if(document.sections, [](const Section& section) {
      return section.topic == Topic::benchmarks && std::holds_alternative<Prose>(section.block);
    });
    if (legend == document.sections.end()) return document;
    const BenchmarkSummary& row = summary.benchmarks.front();
    legend->block = row.work.empty() ? Block(Prose{{{"It launched no GPU work.", Tone::warning}}})
                                     : iteration_work_table(document, row);
    return document;
  };
  return result;
}

}  // namespace gpuwork
