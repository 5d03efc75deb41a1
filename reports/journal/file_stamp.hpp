// Tells a binary from the one that a later build has put in its place.
#pragma once

#include <sys/stat.h>

#include <string>

namespace gpuwork::journal {

/// Its size and the second in which it was written. Empty if it is no regular file.
inline std::string stamp_of_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  return std::to_string(status.st_size) + " " + std::to_string(status.st_mtime);
}

}  // namespace gpuwork::journal
