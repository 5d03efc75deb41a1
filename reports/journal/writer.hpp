// One process's file in a journal.
#pragma once

#include <mutex>
#include <string>

#include "reports/journal/encoder.hpp"

namespace gpuwork::journal {

/// `write` never waits for the disk: it holds records in bounded memory until `flush`, and counts what does not fit.
class Writer final : public Sink {
 public:
  static constexpr std::size_t kDefaultLimitBytes = 32 << 20;

  /// The file gets a name of its own in `folder` that starts with `stem`; the first flush makes it.
  Writer(const std::string& folder, const std::string& stem, std::size_t limit_bytes = kDefaultLimitBytes);

  void write(const Record& record) override;

  /// Appends what is pending. Returns 0, or the errno of the write that failed; after that the file takes no more.
  int flush();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Of what has been written, whether it is flushed or not.
  [[nodiscard]] std::size_t size_bytes();

 private:
  int append(std::string_view bytes);

  const std::size_t limit_bytes_;
  const Time created_ = now();
  const std::string path_;

  std::mutex file_mutex_;  // Taken before encoder_mutex_.
  bool made_ = false;
  int error_ = 0;

  std::mutex encoder_mutex_;
  Encoder encoder_;
  std::size_t taken_bytes_ = 0;
  std::int64_t dropped_ = 0;
  bool ended_ = false;
};

}  // namespace gpuwork::journal
