// What one GPU delivered in one run, in a form that can be held against other GPUs of its model.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/qualify/limits.hpp"

namespace gpuwork {

struct Figure {
  std::string title;
  LimitUnit unit = LimitUnit::ns;
  LimitScope scope = LimitScope::gpu;
  double value = 0;
  bool essential = false;          ///< A limit that every GPU has, and that accepting one cannot do without.
  double spread = 0, library = 0;  ///< As in Limit.

  /// How many times slower this is than `other` in the same unit.
  [[nodiscard]] double slowness(double other) const { return unit == LimitUnit::ns ? value / other : other / value; }
};

/// The slowness that healthy GPUs of one model stay below. Kernel times repeat to a fraction of a percent; copies
/// drift by up to 40% with the host, while half a link takes at least 1.6 times as long.
/// A tensor limit gets more, the more the two figures scattered, and the most if other libraries measured them.
double tolerated_slowness(const Figure& figure, const Figure& standard);

struct GpuProfile {
  Device device;
  /// The limits, and the other rows' long kernels and large pinned copies. Equal keys mean equal work.
  std::map<std::string, Figure> figures;
  std::vector<std::string> shortfalls;
  std::vector<std::string> failures;  ///< Benchmarks that failed on it.
};

/// One for each GPU that the run used.
std::vector<GpuProfile> profile_gpus(const Run& run);

/// Attributes in which more is better, and that healthy GPUs of one model and set-up share.
struct SharedFact {
  std::string key;
  const char* title;
  bool of_model;  ///< False where it depends on the server too.
};
const std::vector<SharedFact>& shared_facts();

/// "PCIe lanes: 8, not 16" if the GPU has less than `usual`.
std::optional<std::string> lacking_fact(const Device& device, const SharedFact& fact,
                                        std::optional<std::int64_t> usual);

}  // namespace gpuwork
