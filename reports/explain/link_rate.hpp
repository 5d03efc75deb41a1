// How fast a pinned copy is, or would be, on a run's GPU.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "reports/model/run.hpp"

namespace gpuwork {

/// From this size on, a copy's time is set by the link.
inline constexpr std::int64_t kLargeCopyBytes = std::int64_t{1} << 20;

struct LinkRate {
  double bytes_per_ns = 0;
  std::string basis;  ///< "as pinned copies in this run"

  [[nodiscard]] Ns time_for(std::int64_t bytes) const;
  /// "45.1 GB/s, as pinned copies in this run"
  [[nodiscard]] std::string describe() const;
};

/// What copies reach on the device's link if it works as it should. None if the run does not describe the link.
std::optional<LinkRate> expected_link_rate(const Device& device);

/// What copies reach on the link that GPUs of this generation usually have.
LinkRate usual_link_rate(const Device& device);

class PinnedRates {
 public:
  PinnedRates(const Run& run, std::span<const Index> operations, const Controls& controls);

  /// From the large pinned copies among the operations, or else the controls, the link, or the GPU's generation.
  [[nodiscard]] const LinkRate& of(Index device, CopyKind direction) const { return rates_.at({device, direction}); }

 private:
  std::map<std::pair<Index, CopyKind>, LinkRate> rates_;
};

}  // namespace gpuwork
