// Strings with a separator between them. (fmt's own moved to a slow header in version 11.)
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuwork {

inline std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
  return joined;
}

}  // namespace gpuwork
