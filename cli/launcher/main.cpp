// The wheel's `gpuwork`: it becomes the real program, which lies inside the package. A script of Python or of the shell
// would take time to start, and would change the signals and variables that a recorded program inherits.
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <span>
#include <string_view>

namespace {

/// From the folder above bin/: environments and `--user`, Debian's own Python, and `--target`.
constexpr std::array kPlaces{"/lib*/python3*/*-packages/gpuwork/_bundle/bin/gpuwork", "/gpuwork/_bundle/bin/gpuwork"};
constexpr int kExitUsage = 2;

/// Several versions of Python may share a prefix. The last one to install gpuwork wrote this launcher.
const char* last_installed(std::span<char*> paths) {
  const char* last = nullptr;
  time_t latest = 0;
  for (const char* path : paths) {
    struct stat file {};
    if (stat(path, &file) != 0 || (last != nullptr && file.st_ctime <= latest)) continue;
    last = path;
    latest = file.st_ctime;
  }
  return last;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::array<char, PATH_MAX> own{};
  if (readlink("/proc/self/exe", own.data(), own.size() - 1) < 0) {
    std::perror("gpuwork: /proc/self/exe");
    return kExitUsage;
  }
  std::string_view prefix = own.data();
  for (int level = 0; level < 2 && !prefix.empty(); ++level) prefix.remove_suffix(prefix.size() - prefix.rfind('/'));

  glob_t found{};
  for (const char* place : kPlaces) {
    std::array<char, std::size_t{3} * PATH_MAX> pattern{};
    char* end = pattern.data();
    for (const char letter : prefix) {
      if (std::strchr("*?[\\", letter) != nullptr) *end++ = '\\';
      *end++ = letter;
    }
    std::memcpy(end, place, std::strlen(place) + 1);
    if (glob(pattern.data(), 0, nullptr, &found) == 0) break;
  }
  const char* program = last_installed({found.gl_pathv, found.gl_pathc});
  if (program == nullptr) {
    std::fprintf(stderr, "gpuwork: %s finds no package gpuwork in its environment; run `python -m gpuwork` instead\n",
                 own.data());
    return kExitUsage;
  }
  execv(program, argv);
  std::fprintf(stderr, "gpuwork: %s: %s\n", program, std::strerror(errno));
  return kExitUsage;
}
