// Makes the Hangs of one process out of its records.
#pragma once

#include <functional>
#include <map>

#include "reports/journal/file_stacks.hpp"

namespace gpuwork::journal {

class StuckWorks {
 public:
  StuckWorks(Run& run, FileStacks& stacks) : run_(run), stacks_(stacks) {}

  /// Throws InputError.
  void add(const StuckWork& work, Index process);
  void add(const StuckThread& thread);
  void add(const StuckEnd& end);

  /// Call it once the stacks are finished. Each wait comes with the latest record of its event.
  void finish(std::span<const std::pair<Wait, EventRecord>> waits,
              const std::function<std::string(std::int64_t id)>& thread_name);

 private:
  struct Found {
    Hang hang;
    std::int64_t launch = 0;
    Index node_stack = kNone;
  };

  [[nodiscard]] Ns since_origin(Time time) const { return time.unix_ns - run_.start_unix_ns.value_or(0); }
  [[nodiscard]] std::vector<Frame> frames_in(Index stack) const;
  [[nodiscard]] std::optional<std::int64_t> stream_awaited_by(
      const Found& waiting, std::span<const std::pair<Wait, EventRecord>> waits) const;

  Run& run_;
  FileStacks& stacks_;
  std::map<std::int64_t, Found> found_;            // By id.
  std::map<Ns, std::vector<HangThread>> threads_;  // By when they were noticed.
  Ns last_noticed_ns_ = 0;
};

}  // namespace gpuwork::journal
