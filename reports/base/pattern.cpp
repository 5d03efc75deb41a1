#include "reports/base/pattern.hpp"

#include <fnmatch.h>

#include <string>

namespace gpuwork {

bool fits_pattern(std::string_view pattern, std::string_view text) {
  std::string glob;
  for (const char c : pattern) {
    if (c == '[' || c == '\\') glob += '\\';
    glob += c;
  }
  return fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0;
}

}  // namespace gpuwork
