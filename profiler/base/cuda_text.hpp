// CUDA's versions and UUIDs as text. It needs no library, so that the injected ones can use it.
#pragma once

#include <string>

namespace gpuwork {

/// "13.0" for 13000.
inline std::string cuda_release(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// The 16 bytes of a CUuuid as nvidia-smi prints them, after "GPU" or "MIG".
std::string uuid_text(std::string prefix, const auto& uuid) {
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) prefix += '-';
    for (const int shift : {4, 0}) prefix += "0123456789abcdef"[(uuid.bytes[i] >> shift) & 15];
  }
  return prefix;
}

}  // namespace gpuwork
