#include "runner/installation.hpp"

#include "reports/base/error.hpp"

namespace gpuwork {

std::filesystem::path installation_root() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::filesystem::path cuda_part(const std::filesystem::path& relative) {
  std::filesystem::path path = installation_root() / relative;
  if (!std::filesystem::exists(path)) {
    throw NoGpuError(path.string() +
                     " is missing: build gpuwork with the CUDA toolkit, and keep bin/ and lib/ together");
  }
  return path;
}

}  // namespace gpuwork
