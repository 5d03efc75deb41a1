// The NVTX ranges that are open in a process.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// Outside a window nothing is written. A range that is still open when a window opens is written then, with its
/// true start, because it owns the launches that follow.
class OpenRanges {
 public:
  static constexpr std::size_t kLimit = 100'000;

  /// `trigger` is the range that `--range` names, as "name" or "name@domain"; it may be empty.
  OpenRanges(journal::Sink& sink, std::string trigger, std::int64_t first_id = 1)
      : sink_(sink), trigger_(std::move(trigger)), last_id_(first_id - 1) {}

  struct Started {
    std::int64_t id = 0;
    bool is_trigger = false;
  };
  Started start(std::string_view name, std::string_view domain, RangeScope scope, std::int64_t thread);
  /// Returns whether it was the trigger. An unknown id is passed over.
  bool end(std::int64_t id);

  void set_writing(bool writing);
  [[nodiscard]] bool is_writing();
  [[nodiscard]] bool trigger_is_open();

 private:
  struct Open {
    journal::RangeStart start;  // Its texts are set only while it is written.
    std::string name, domain;
    bool is_trigger = false, written = false;
  };
  void write_start(Open& range);

  journal::Sink& sink_;
  const std::string trigger_;
  std::mutex mutex_;  // Taken before the sink's.
  std::unordered_map<std::int64_t, Open> open_;
  std::int64_t last_id_, open_triggers_ = 0;
  bool writing_ = false;
};

}  // namespace gpuwork::capture
