// The readings of a GPU's health in Device::attributes.
#pragma once

#include <string>
#include <string_view>

/// Counts that are read before and after a run, and kept under the keys that `before` and `after` make of these.
namespace gpuwork::health {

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

}  // namespace gpuwork::health
