#include "reports/model/throttle.hpp"

#include <array>
#include <utility>

#include "reports/model/types.hpp"

namespace gpuwork {

std::vector<std::string> throttle_reason_names(std::int64_t mask) {
  // Software and hardware each have a bit for heat.
  constexpr auto kReasons = std::to_array<std::pair<std::int64_t, const char*>>({{0x2, "clock setting"},
                                                                                 {0x4, "power cap"},
                                                                                 {0x8, "hardware slowdown"},
                                                                                 {0x10, "sync boost"},
                                                                                 {0x20 | 0x40, "thermal"},
                                                                                 {0x80, "power brake"},
                                                                                 {0x100, "display clock"}});
  std::vector<std::string> names;
  for (const auto& [bits, name] : kReasons) {
    if (mask != kNone && (mask & bits) != 0) names.emplace_back(name);
  }
  return names;
}

}  // namespace gpuwork
