// The results of `fleet` and of `check --reference`.
#include <fmt/core.h>

#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/present/documents.hpp"
#include "reports/present/qualification_tables.hpp"
#include "reports/qualify/fleet.hpp"
#include "reports/qualify/reference.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

/// A fault of a whole fleet would otherwise fill the screen.
constexpr std::size_t kMostFleetItems = 20;

Table fleet_model_table(const FleetModel& model) {
  Table table{fmt::format("{}: {}", model.name, counted(model.gpus, "GPU")),
              {{"Figure", ColumnKind::name}, {"GPUs"}, {"Worst"}, {"Median"}, {"Best"}}};
  for (const FleetFigure& figure : model.figures) {
    const LimitUnit unit = figure.usual.unit;
    table.rows.push_back({{figure.usual.title},
                          count_cell(figure.gpus),
                          limit_cell(figure.worst, unit),
                          limit_cell(figure.usual.value, unit),
                          limit_cell(figure.best, unit)});
  }
  return table;
}

}  // namespace

/// A row for each reason of each odd GPU.
Table table_of(const Fleet& fleet) {
  Table table;
  for (const char* title : {"file", "model", "host", "id", "uuid", "pci_address", "reason"}) {
    table.columns.push_back({title, ColumnKind::word});
  }
  for (const auto& [file, gpu, reasons] : fleet.odd) {
    for (const std::string& reason : reasons) {
      table.rows.push_back(
          {{file}, {gpu.name}, {gpu.host}, count_cell(gpu.id), {gpu.uuid}, {gpu.pci_address}, {reason}});
    }
  }
  return table;
}

Table table_of(const ReferenceCheck& check) {
  using enum ColumnKind;
  Table table{"Against the reference for " + check.model,
              {{"", word, "host"},
               {"GPU", word, "pci_address"},
               {"Figure", name, "name"},
               {"", word, "unit"},
               {"Measured", number, "value"},
               {"Reference", number, "reference"},
               {"Speed", number, "relative_speed"},
               {"Result", word, "result"}}};
  for (const auto& [device, figure, reference, fails] : check.rows) {
    table.rows.push_back({{device.host},
                          {device.pci_address},
                          {figure.title},
                          {std::string(name_of(figure.unit))},
                          limit_cell(figure.value, figure.unit),
                          limit_cell(reference, figure.unit),
                          percent_cell(1 / figure.slowness(reference)),
                          fails ? Cell{"short", Tone::bad} : Cell{"met", Tone::good}});
  }
  table.key = "reference";
  return table;
}

Document document_of(const Fleet& fleet, Depth depth) {
  Document document{.depth = depth, .title = "Fleet"};
  std::int64_t gpus = 0;
  for (const FleetModel& model : fleet.models) {
    document.add(Topic::figures, fleet_model_table(model));
    gpus += model.gpus;
  }
  const std::size_t most = document.at_most(kMostFleetItems);
  std::vector<List> reasons = transformed(fleet.odd, [&](const OddGpu& gpu) {
    return List{fmt::format("{} in {}", gpu_location(gpu.device), gpu.file),
                list_of(gpu.reasons, Tone::plain, most / 2).items};
  });
  reasons.insert(reasons.end(),
                 {list_of(fleet.notes, Tone::plain, most), list_of(fleet.obstacles, Tone::warning, most)});
  const std::string result =
      fmt::format("{}: {} odd among {}.", outcome_word(fleet.exit_code()), fleet.odd.size(), counted(gpus, "GPU"));
  document.conclusion = {headline_of(fleet.exit_code(), result), std::move(reasons)};
  return document;
}

Document document_of(const ReferenceCheck& check, Depth depth) {
  const std::string result =
      fmt::format("{}: {}.", outcome_word(check.exit_code()), counted(std::ssize(check.failures), "shortfall"));
  Document document{.depth = depth, .title = "Check against a reference"};
  document.conclusion = {
      headline_of(check.exit_code(), result),
      {list_of(check.failures), list_of(check.obstacles, Tone::warning), list_of(check.notes, Tone::warning)}};
  document.add(Topic::figures, table_of(check));
  return document;
}

std::vector<GateCase> cases_of(const ReferenceCheck& check) {
  std::vector<GateCase> cases;
  for (const ReferenceRow& row : check.rows) {
    if (!row.fails) cases.push_back({gpu_location(row.device), row.figure.title});
  }
  return cases;
}

}  // namespace gpuwork
