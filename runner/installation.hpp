// Where the other parts of gpuwork lie, seen from the running program.
#pragma once

#include <filesystem>

namespace gpuwork {

/// The folder that holds bin/, lib/ and share/: an installation or a build folder.
std::filesystem::path installation_root();

/// A part that needs CUDA, such as "bin/gpuwork-workloads". Throws NoGpuError if gpuwork was built without it.
std::filesystem::path cuda_part(const std::filesystem::path& relative);

}  // namespace gpuwork
