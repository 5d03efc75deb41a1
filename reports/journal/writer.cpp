#include "reports/journal/writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "reports/journal/loss.hpp"

namespace gpuwork::journal {

Writer::Writer(const std::string& folder, const std::string& stem, std::size_t limit_bytes)
    : limit_bytes_(limit_bytes),
      path_(folder + "/" + stem + "-" + std::to_string(created_.unix_ns) + std::string(kFileSuffix)) {}

void Writer::write(const Record& record) {
  const std::scoped_lock lock(encoder_mutex_);
  if (ended_) return;
  ended_ = std::holds_alternative<End>(record) || std::holds_alternative<SegmentEnd>(record);
  if (encoder_.pending_bytes() >= limit_bytes_ && !ended_) {
    ++dropped_;
  } else {
    encoder_.add(record);
  }
}

int Writer::flush() {
  const std::scoped_lock file_lock(file_mutex_);
  std::unique_lock lock(encoder_mutex_);
  if (dropped_ > 0) encoder_.add(Loss{{loss::kDroppedByWriter}, std::exchange(dropped_, 0)});
  const std::string blocks = encoder_.take_blocks();
  taken_bytes_ += blocks.size();
  lock.unlock();

  if (error_ != 0 || blocks.empty()) return error_;
  error_ = made_ ? append(blocks) : append(file_header(created_) + blocks);
  made_ = true;
  if (error_ != 0) std::rename(path_.c_str(), (path_ + std::string(kFailedSuffix)).c_str());
  return error_;
}

std::size_t Writer::size_bytes() {
  const std::scoped_lock lock(encoder_mutex_);
  return taken_bytes_ + encoder_.pending_bytes();
}

// The file is open only meanwhile: a program may close all descriptors, and reuse their numbers for its own files.
int Writer::append(std::string_view bytes) {
  const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | (made_ ? 0 : O_CREAT | O_EXCL), 0666);
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  return close(file) != 0 && error == 0 ? errno : error;
}

}  // namespace gpuwork::journal
