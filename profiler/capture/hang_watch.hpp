// Finds launched work that does not end. It stands between the tracer and the journal, and makes no call of CUDA's.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// CUPTI holds a buffer back while work in it is unfinished. A forced flush then names that work, but its records never
/// come again. So that it has ended shows only by later work on its stream, or by a wait of the host that returns.
class HangWatch final : public journal::Sink {
 public:
  HangWatch(journal::Sink& sink, Ns stuck_ns) : sink_(sink), stuck_ns_(stuck_ns) {}

  /// Work without an end has the duration kNone.
  void write(const journal::Record& record) override;
  void wait_has_ended(const journal::Wait& wait, journal::Time now);

  /// `held_ns` is how long CUPTI has kept its oldest buffer with none before it to return. Returns whether it has
  /// written of newly stuck work. One thread at a time calls it.
  bool check(journal::Time now, Ns held_ns, const std::function<void()>& force_flush);
  /// What has not been seen to end counts as loss.
  void finish();

 private:
  using StreamKey = std::pair<std::int64_t, std::int64_t>;  ///< The context and the stream.

  /// The first unfinished work of a stream.
  struct Suspect {
    journal::Record work;  ///< Without its name.
    journal::StuckWork stuck;
    std::string name, next;
    bool is_new = true, is_written = false;
  };
  using Suspects = std::map<StreamKey, Suspect>;

  void add_finished(const journal::Place& place);
  void add_unfinished(const journal::Record& work, const journal::Place& place, WorkKind kind, std::string_view name);
  void date(Suspect& suspect, journal::Time now, Ns held_ns);
  Suspects::iterator end(Suspects::iterator suspect, journal::Time latest);

  journal::Sink& sink_;
  const Ns stuck_ns_;

  std::mutex mutex_;  // Taken before the sink's, and not held during a flush.
  bool flushing_ = false;
  std::map<StreamKey, std::int64_t> last_ends_;
  std::map<std::int64_t, std::int64_t> launches_;  // The starts of the calls in a forced flush, by their correlation.
  Suspects suspects_;
  Suspect* last_added_ = nullptr;  // If the latest unfinished work became one.
  std::int64_t last_id_ = 0;
};

}  // namespace gpuwork::capture
