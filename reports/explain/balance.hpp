// How several GPUs share a job.
#pragma once

#include <optional>
#include <vector>

#include "reports/explain/explanation.hpp"

namespace gpuwork {

/// The kernels of one collective operation, one on each device that took part.
using Collective = std::vector<Index>;

/// Kernels of one name that run at the same time are matched. Where that fails and each device of a repetition has
/// equally many, they are matched by their order, which needs no common clock.
std::vector<Collective> match_collectives(const Run& run);

/// None unless several devices worked in one repetition.
std::optional<Balance> find_balance(const Run& run, const std::vector<DeviceAccount>& devices,
                                    const std::vector<Collective>& collectives);

/// The same without `any_busy_ns` and `all_busy_ns`. The run need hold only the kernels that communicate.
std::optional<Balance> find_loads(const Run& run, const std::vector<DeviceAccount>& devices,
                                  const std::vector<Collective>& collectives);

std::vector<PeerTraffic> find_peer_traffic(const Meter& meter);

}  // namespace gpuwork
