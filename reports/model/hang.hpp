// Launched work that did not end for a long time, as `watch` finds it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Where a launching thread of the host was when a hang was noticed.
struct HangThread {
  std::int64_t id = 0;
  std::string name;
  std::string call;           ///< The driver's function that it was in, if any.
  std::vector<Frame> frames;  ///< Outermost first.

  bool operator==(const HangThread&) const = default;
};

/// The first unfinished work of a stream.
struct Hang {
  Index process = kNone;
  WorkKind kind = WorkKind::kernel;
  std::string name;  ///< As in Work.
  bool in_graph = false;
  std::int64_t device = 0, stream = 0;  ///< CUDA's ids.
  Ns since_ns = 0;                      ///< Its launch, or the end of the work before it if that was later.
  Ns seen_ns = 0;                       ///< It was unfinished then.
  Ns noticed_ns = 0;                    ///< Nothing had shown its end by then.
  std::optional<Ns> ended_ns;           ///< It had ended by then.
  /// It has not started, because it waits for an event behind the hang of that stream.
  std::optional<std::int64_t> waits_for_stream;
  std::int64_t behind = 0;    ///< The operations that were queued after it on its stream.
  std::string next;           ///< The first of them.
  std::vector<Frame> frames;  ///< Of its launch, outermost first.
  std::vector<HangThread> threads;

  /// Otherwise it was caught in a queue that still moved, and the work that hangs may be any of that behind it.
  [[nodiscard]] bool is_certain() const {
    return noticed_ns == seen_ns || noticed_ns - seen_ns < (seen_ns - since_ns) / 10;
  }
  bool operator==(const Hang&) const = default;
};

}  // namespace gpuwork
