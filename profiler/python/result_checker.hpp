// Holds what a candidate's call has left in memory against what the reference's has.
#pragma once

#include <map>
#include <set>

#include "profiler/python/accuracy.hpp"
#include "profiler/python/objections.hpp"

namespace gpuwork::python {

/// An input that the reference changes counts as an output.
struct CallValues {
  HeldValues inputs_before, inputs, outputs;
};

class ResultChecker {
 public:
  explicit ResultChecker(Tolerance tolerance) : tolerance_(tolerance) {}

  /// Learns the usual size of the results. Throws InputError if they cannot be checked.
  void study_reference(const CallValues& call);
  /// Whether the results of the studied calls differ at all.
  [[nodiscard]] bool results_vary() const { return studied_results_.size() > 1; }

  /// Remembers the results, so that one which comes back in a later call can be named.
  void note_candidate(const CallValues& call);
  void note_reference(const CallValues& call);

  /// Both calls had equal inputs.
  void check(const CallValues& found, const CallValues& expected, Objections& objections) const;

 private:
  void check_inputs(const CallValues& found, const CallValues& expected, Objections& objections) const;
  void check_value(const HeldValue& found, const HeldValue& expected, Objections& objections) const;

  const Tolerance tolerance_;
  std::map<std::string, double> usual_magnitudes_;  // By path.
  std::set<std::size_t> studied_results_, of_candidate_, of_reference_;
};

}  // namespace gpuwork::python
