// Reads a folder of reports as points in time.
#pragma once

#include <filesystem>
#include <vector>

#include "reports/gate/history.hpp"

namespace gpuwork {

/// Each file is one entry, and so is each subfolder of repeated runs or ranks. Throws InputError.
std::vector<HistoryEntry> load_history(const std::filesystem::path& folder);

}  // namespace gpuwork
