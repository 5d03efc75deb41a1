// A run's hangs, with their ranks and the user's lines.
#pragma once

#include "reports/formats/json/json_fwd.hpp"
#include "reports/measure/code_lines.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

struct StuckSummary {
  Hang hang;
  std::optional<std::int64_t> rank;
  std::int64_t pid = 0;
  std::string host;
  std::optional<CodeLine> where;
  std::vector<std::optional<CodeLine>> thread_places;  ///< For each of the hang's threads.
};

/// Those that have not ended first; then those that wait for no other; then the earliest.
std::vector<StuckSummary> summarize_hangs(const Run& run, const CodeBoundary& boundary);

void to_json(Json& json, const StuckSummary& stuck);

}  // namespace gpuwork
