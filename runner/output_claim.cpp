#include "runner/output_claim.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "reports/base/error.hpp"
#include "reports/base/output_file.hpp"
#include "reports/context/context.hpp"
#include "runner/output_name.hpp"

namespace gpuwork {
namespace {

bool is_still_at(int descriptor, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

/// The descriptor that holds the lock, or -1 if another process does. A lock of POSIX, because it reaches over NFS and
/// no child inherits it.
int take_lock_file(const std::filesystem::path& path) {
  constexpr int kFlags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW;
  while (true) {
    int descriptor = open(path.c_str(), kFlags | O_CREAT | O_EXCL, DEFFILEMODE);
    const bool made = descriptor >= 0;
    if (!made && errno != EEXIST)
      throw InputError(fmt::format("cannot make {}: {}", path.string(), std::strerror(errno)));
    if (!made) descriptor = open(path.c_str(), kFlags);
    if (descriptor < 0 && errno == ENOENT) continue;
    if (descriptor < 0) return -1;  // Another user's.
    // On a file system without locks, the file belongs to whoever made it.
    const bool held = lockf(descriptor, F_TLOCK, 0) == 0 || (made && errno != EACCES && errno != EAGAIN);
    if (held && is_still_at(descriptor, path)) return descriptor;
    close(descriptor);
    if (!held) return -1;
  }
}

}  // namespace

OutputClaim::OutputClaim(const std::filesystem::path& wanted) : path_(wanted) {
  if (!names_a_file(wanted) || try_claim()) return;
  // Containers can have the same host name and process id.
  const std::string own = fmt::format(".{}-{}", describe_host().name, getpid());
  path_ = with_infix(wanted, own);
  for (int attempt = 2; std::filesystem::exists(path_) || !try_claim(); ++attempt) {
    path_ = with_infix(wanted, fmt::format("{}-{}", own, attempt));
  }
  fmt::print(stderr, "gpuwork: another process is writing {}, so this one writes {}\n", wanted.string(),
             path_.string());
}

OutputClaim::~OutputClaim() {
  if (descriptor_ < 0) return;
  unlink(lock_file_.c_str());
  close(descriptor_);
}

bool OutputClaim::try_claim() {
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path_));
  lock_file_ = target.parent_path() / ("." + target.filename().string() + ".lock");
  descriptor_ = take_lock_file(lock_file_);
  if (descriptor_ < 0) return false;
  cleanup_.emplace([this] {
    if (lockf(descriptor_, F_TLOCK, 0) == 0 && is_still_at(descriptor_, lock_file_)) unlink(lock_file_.c_str());
  });
  return true;
}

}  // namespace gpuwork
