// Works through many inputs on all cores, in bounded memory.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace gpuwork {

/// Calls `work` with each position in `paths`, on fewer threads if the inputs are large. After a call has thrown, no
/// more are begun, and the error of the earliest input is thrown on.
void for_each_input(const std::vector<std::filesystem::path>& paths, const std::function<void(std::size_t)>& work);

}  // namespace gpuwork
