// More keys of Device::attributes: what the limits are derived from, how the GPU is set up, and its health.
#pragma once

#include <string>
#include <string_view>

namespace gpuwork {

namespace attribute {
inline constexpr const char* kMemoryClockKhz = "memory_clock_khz";
inline constexpr const char* kMemoryBusBits = "memory_bus_bits";
inline constexpr const char* kFp32PerFp64 = "fp32_per_fp64";  ///< Ratio of the two rates
inline constexpr const char* kCopyEngines = "copy_engines";
inline constexpr const char* kReservedSharedBytesPerBlock = "reserved_shared_bytes_per_block";
inline constexpr const char* kEccEnabled = "ecc_enabled";
inline constexpr const char* kMigEnabled = "mig_enabled";
inline constexpr const char* kPowerLimitMw = "power_limit_mw";
inline constexpr const char* kDefaultPowerLimitMw = "default_power_limit_mw";
/// What the GPU could do in a better slot; `pcie_max_generation` is what it can do in this one.
inline constexpr const char* kPcieGpuMaxGeneration = "pcie_gpu_max_generation";
}  // namespace attribute

/// Counts that are read before and after a run, and kept under the keys that `before` and `after` make of these.
namespace health {
inline constexpr const char* kCorrectedEccErrors = "corrected_ecc_errors";  ///< Since the driver was loaded
inline constexpr const char* kUncorrectedEccErrors = "uncorrected_ecc_errors";
inline constexpr const char* kRemappedRows = "remapped_rows";
inline constexpr const char* kRemapPending = "remap_pending";
inline constexpr const char* kRemapFailed = "remap_failed";
inline constexpr const char* kActiveNvlinks = "active_nvlinks";
inline constexpr const char* kPcieReplays = "pcie_replays";
inline constexpr const char* kProcesses = "processes";  ///< That have a context on the GPU

inline std::string before(std::string_view key) { return std::string(key) + "_before"; }
inline std::string after(std::string_view key) { return std::string(key) + "_after"; }
inline bool is_reading(std::string_view key) { return key.ends_with("_before") || key.ends_with("_after"); }
}  // namespace health

}  // namespace gpuwork
