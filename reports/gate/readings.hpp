// One metric of one measurement, with what is known of how such a time behaves.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/gate/measurement.hpp"

namespace gpuwork {

/// What sets a time. The GPU alone repeats it closely; the host and its link drift. Other tools' rows do not say.
/// `host` also stands for other causes of drift: other ranks, and the GPU's power.
enum class Bound : std::uint8_t { device, host, unknown };

struct Readings {
  std::vector<double> ns;                                 ///< One for each process in which the time is above 0,
  std::vector<Index> repetitions;                         ///< with that process
  std::vector<std::shared_ptr<const Controls>> controls;  ///< and its controls,
  std::set<std::string_view> bearing;                     ///< of which these bear on this time.
  bool present = false;                                   ///< With no `ns`, the time is 0.
  Bound bound = Bound::unknown;
  double step_ns = 0;     ///< The timer's step, summed over the operations that the time is made of.
  double operations = 1;  ///< How many these are.
  /// What a single disturbance may add: it matters for a short time, or a small part of a recorded program.
  double hiccup_ns = 0;
  /// How well the controls stand for it: they do the same work, work of a like kind, or only show the host's state.
  enum class Likeness : std::uint8_t { close, loose, remote } likeness = Likeness::close;
  std::optional<double> spread;  ///< The relative deviation of the values within a process.
  /// These have one value for each of `ns`, or none.
  std::vector<double> means_ns;  ///< A benchmark's trimmed means.
  std::vector<double> twins_ns;  ///< The controls that copied beside it as it does.
  std::int64_t fewest_samples = 0;
  bool averaged = false;  ///< `ns` holds the means.
};

Readings readings_of(const Measurement& measurement, std::string_view metric);

/// Puts the trimmed means in the place of the medians, if both sides have them.
void prefer_means(Readings& base, Readings& changed);

}  // namespace gpuwork
