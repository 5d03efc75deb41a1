// The collectives that PyTorch describes in the arguments of a Kineto trace's events.
#pragma once

#include <optional>
#include <vector>

#include "reports/formats/kineto_event.hpp"
#include "reports/formats/trace_builder.hpp"

namespace gpuwork {

void read_collective_argument(const JsonToken& member, std::optional<KinetoCollective>& collective);

/// It passes over events that describe no collective. Sends, receives and waits are none.
class KinetoCollectives {
 public:
  explicit KinetoCollectives(TraceBuilder& trace) : trace_(trace) {}

  void add_call(const KinetoEvent& event);
  void add_kernel(const KinetoEvent& event, Index stream);
  void note_span(const KinetoEvent& event);

  /// Before the trace is finished.
  void add_rows();
  /// After it. `origin` is the trace's own time at the run's time 0.
  void add_trace_end(Run& run, Ns origin) const;

 private:
  struct Described {
    std::optional<std::int64_t> external_id;  ///< Ties a kernel to its operator.
    Collectives::Row row;
  };
  std::optional<Described> describe(const KinetoEvent& event);

  TraceBuilder& trace_;
  std::vector<Described> calls_, kernels_;
  std::optional<Ns> span_end_;
};

}  // namespace gpuwork
