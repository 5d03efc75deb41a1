// Why a kernel is slow: work that its instructions could avoid, weighed by how busy it keeps a unit of the GPU.
#pragma once

#include <string>
#include <vector>

#include "reports/qualify/source_lines.hpp"

namespace gpuwork {

enum class SlowCause : std::uint8_t { uncoalesced, bank_conflict, fp64, atomic_contention, local_memory, divergence };
template <>
inline constexpr auto kNames<SlowCause> = std::to_array<std::string_view>({"uncoalesced", "bank_conflict", "fp64",
                                                                           "atomic_contention", "local_memory",
                                                                           "divergence"});

struct KernelCause {
  SlowCause cause = SlowCause::uncoalesced;
  SourcePlace where;
  double share = 0;      ///< Of the kernel's time, in which a unit does this line's avoidable work.
  double most_gain = 0;  ///< The part of that time which mending the cause on all lines can save at most.
  std::string evidence;  ///< "a warp's access takes 32 passes where 1 would do"
};

/// The largest first. Empty without counts for each instruction.
std::vector<KernelCause> find_causes(const KernelCounters& counted, const CodeBoundary& boundary);

}  // namespace gpuwork
