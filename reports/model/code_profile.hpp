// What was sampled or counted at each instruction of a GPU function.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Far above any real count, and small enough for sums.
inline constexpr std::int64_t kMostOfAnInstruction = std::int64_t{1} << 50;

struct Instruction {
  std::int64_t offset = 0;  ///< In bytes, from the function's start.
  Index place = kNone;      ///< Into CodeProfile::places. None without line information.
  /// Samples by their stall reason, or the counts of `instruction_count`. None is 0.
  std::map<std::string, std::int64_t, std::less<>> values;

  [[nodiscard]] std::int64_t operator[](std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? 0 : found->second;
  }
  bool operator==(const Instruction&) const = default;
};

struct CodeProfile {
  std::string function;     ///< As Work::name. A kernel, or a device function that was linked apart.
  std::int64_t module = 0;  ///< A checksum of its cubin, which tells apart different code of one name.
  /// Source lines, each after the lines that it was inlined into. The frames name no function.
  std::vector<std::vector<Frame>> places;
  std::vector<Instruction> instructions;  ///< By rising offset.

  bool operator==(const CodeProfile&) const = default;
};

/// What an instruction did in one launch.
namespace instruction_count {
inline constexpr const char* kWarps = "warps";      ///< How often a warp ran it.
inline constexpr const char* kThreads = "threads";  ///< The active threads of those warps.
/// Of global memory, in units of 32 bytes, and the fewest that would hold the same data.
inline constexpr const char* kSectors = "sectors";
inline constexpr const char* kIdealSectors = "ideal_sectors";
inline constexpr const char* kLocalSectors = "local_sectors";
/// Passes through the banks of shared memory, and those that would do without conflicts.
inline constexpr const char* kWavefronts = "wavefronts";
inline constexpr const char* kIdealWavefronts = "ideal_wavefronts";
/// These count warps.
inline constexpr const char* kGlobalAtomics = "global_atomics";
inline constexpr const char* kSharedAtomics = "shared_atomics";
inline constexpr const char* kDivergentBranches = "divergent_branches";
inline constexpr const char* kFp64 = "fp64";
inline constexpr const char* kFp64Conversions = "fp64_conversions";  ///< From or to a narrower float.
}  // namespace instruction_count

}  // namespace gpuwork
