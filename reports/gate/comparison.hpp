// Compares two runs: a verdict for each time, the exact changes, and whether the gate passes.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "reports/base/error.hpp"
#include "reports/gate/differences.hpp"
#include "reports/gate/exact_changes.hpp"
#include "reports/gate/line_changes.hpp"
#include "reports/gate/source_changes.hpp"
#include "reports/gate/thresholds.hpp"
#include "reports/gate/verdict.hpp"
#include "reports/qualify/hardware_comparison.hpp"

namespace gpuwork {

struct CompareOptions {
  AnalysisOptions analysis;
  std::vector<ThresholdRule> thresholds;
  std::vector<std::string> ignored_params;
  std::vector<std::string> accepted;  ///< Patterns of rows whose slowdown, change or removal is intended.
  bool per_step = false;              ///< Only the step counts, however many each side has.
  bool fail_on_machine = false, fail_on_unclear = false, fail_on_exact = false;
};

struct ComparedMetric : Judgement {
  std::string name;       ///< In the new run, unless it was removed.
  std::string base_name;  ///< Differs from `name` only in ignored parameters; empty if it was added.
  MeasurementKind kind = MeasurementKind::benchmark;
  std::string metric;
  std::vector<Explanation> changes;  ///< The exact changes that bear on this time, the largest first.
  bool accepted = false;             ///< It would fail the gate, but was accepted.
  bool fails = false;
  bool set_up = false;     ///< A phase outside the iterations, or a start-up. It is seldom decided, and need not be.
  bool restates = false;   ///< It is of the same work as the step's row.
  bool one_sided = false;  ///< Its whole measurement was added or removed.

  /// The only row of a benchmark that failed.
  [[nodiscard]] bool has_no_time() const { return !base_ns && !new_ns; }
};

/// It has no verdict, because a faster kernel raises it.
struct TransferShare {
  std::string name;
  std::optional<double> base, changed;
};

struct ComparedSide {
  std::string source;
  std::optional<Commit> commit;
  std::optional<std::int64_t> start_unix_ns;
  std::int64_t runs = 0;
};

struct Comparison {
  ComparedSide base, changed;
  bool in_turns = false;
  /// A measurement's rows are together. Benchmarks keep their order; a recorded program has its total first, then its
  /// ranges and then its kernels, each by the size of the change.
  std::vector<ComparedMetric> rows;
  std::vector<ExactChange> exact_changes;
  CodeBoundary code;
  LineChanges line_changes;
  std::vector<SourceChange> source_changes;
  std::vector<TransferShare> transfer_shares;
  std::vector<Difference> differences;
  HardwareComparison hardware;
  std::vector<std::string> failures;   ///< Why the gate fails, apart from its rows.
  std::vector<std::string> obstacles;  ///< Why it cannot judge.
  std::vector<std::string> notes;

  [[nodiscard]] std::int64_t count(Verdict verdict) const {
    return std::ranges::count(rows, verdict, &ComparedMetric::verdict);
  }
  [[nodiscard]] ExitCode exit_code() const {
    return exit_code_of(!failures.empty() || std::ranges::any_of(rows, &ComparedMetric::fails), obstacles.empty());
  }
};

/// Throws InputError for a threshold's pattern or an ignored parameter that matches no row. An accepted pattern that
/// matches none is only a note: it excuses nothing, and it outlives the benchmark whose removal it accepted.
Comparison compare_runs(const Run& base, const Run& changed, const CompareOptions& options = {});

}  // namespace gpuwork
