#include "reports/present/result.hpp"

#include <algorithm>

#include "reports/formats/json/json.hpp"
#include "reports/gate/budget_check.hpp"
#include "reports/gate/comparison.hpp"
#include "reports/gate/history.hpp"
#include "reports/present/documents.hpp"
#include "reports/present/line_change_text.hpp"
#include "reports/present/source_change_text.hpp"
#include "reports/present/summary_tables.hpp"
#include "reports/qualify/diagnosis.hpp"
#include "reports/qualify/fleet.hpp"
#include "reports/qualify/reference.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {
namespace {

template <class Found>
Result forms_of(const Found& found, const auto&... runs) {
  Result result{.document = [&](Depth depth) { return document_of(found, runs..., depth); },
                .json = [&] { return json_of(found); },
                .table = [&] { return table_of(found); }};
  if constexpr (requires { found.obstacles; }) result.obstacles = found.obstacles;
  return result;
}

template <class Found>
Result forms_of_gate(const char* gate, const Found& found, const auto&... runs) {
  Result result = forms_of(found, runs...);
  result.cases = [&] { return cases_of(found); };
  result.gate = gate;
  result.failures = found.failures;
  return result;
}

Result with_notes(Result result, const std::vector<std::string>& notes) {
  result.notes = notes;
  return result;
}

}  // namespace

Result result_of(const Run& run, const Summary& summary, std::optional<std::size_t> most_rows) {
  return {.document = [&, most_rows](Depth depth) { return document_of(run, summary, depth, most_rows); },
          .json = [&] { return summary_json(summary); },
          .table = [&] { return summary_table(main_table_name(run), run, summary); }};
}

Result result_of(const Run& run, const Summary& summary, const Table& table) {
  Result result = result_of(run, summary);
  result.document = [&](Depth depth) {
    Document document{.depth = depth, .title = table.title};
    document.add(Topic::figures, table);
    return document;
  };
  result.table = [&] { return table; };
  return result;
}

Result result_of(const Comparison& comparison, const Run& base, const Run& changed) {
  Result result = with_notes(forms_of_gate("gpuwork compare", comparison, base, changed), comparison.notes);
  result.cases = [&] {
    std::vector<GateCase> cases = cases_of(comparison);
    const auto failed = std::ranges::find(cases, CaseResult::failure, &GateCase::result);
    if (failed == cases.end()) return cases;
    for (const std::string& line : line_change_sentences(comparison.line_changes, base, changed))
      failed->message += ". " + line;
    for (const std::string& sentence : source_change_sentences(comparison.source_changes))
      failed->message += (failed->message.ends_with('.') ? " " : ". ") + sentence;
    return cases;
  };
  return result;
}

Result result_of(const History& history) { return with_notes(forms_of(history), history.notes); }
Result result_of(const BudgetCheck& check) { return forms_of_gate("gpuwork check", check); }
Result result_of(const ReferenceCheck& check) { return forms_of_gate("gpuwork check", check); }
Result result_of(const Fleet& fleet) { return forms_of(fleet); }
Result result_of(const Diagnosis& diagnosis) { return forms_of(diagnosis); }

}  // namespace gpuwork
