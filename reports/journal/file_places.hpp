// The threads, streams and GPUs of one process: from the ids in its records to their positions in a run.
#pragma once

#include <map>
#include <tuple>

#include "reports/journal/records.hpp"
#include "reports/model/run.hpp"

namespace gpuwork::journal {

/// Each enters the run when it is first asked for. `process` is always the same position in the run.
class FilePlaces {
 public:
  explicit FilePlaces(Run& run) : run_(run) {}

  void add(const Context& context) { context_devices_[context.id] = context.device; }
  /// Throws InputError.
  void add(const GreenContext& context);
  void add(const Gpu& gpu);
  void add(const GpuAttribute& fact) { gpus_[fact.id].attributes[std::string(fact.key.view)] = fact.value; }
  void add(Index process, const ThreadState& state);

  Index thread(Index process, std::int64_t id);
  Index stream(Index process, std::int64_t gpu, std::int64_t context, std::int64_t id);
  /// A call may name a stream of another context than the current one; its id alone then has to find it.
  Index stream_named_by_call(Index process, std::int64_t context, std::int64_t id);
  /// A GPU's description may follow the work on it, so ask only after the last record.
  Index device(Index process, std::int64_t id);
  /// CUPTI gives a graph that begins with a host node no GPU. It gets that of its stream, or else the first context's.
  [[nodiscard]] Place on_a_gpu(Place place) const;

  /// Gives the streams their GPUs and sizes.
  void finish(Index process);

 private:
  Run& run_;
  std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, Index> streams_;
  std::map<std::int64_t, Index> threads_, devices_;
  std::map<std::int64_t, Thread> quiet_threads_;
  std::map<std::int64_t, Device> gpus_;
  std::map<std::int64_t, std::int64_t> context_devices_, green_contexts_;
};

}  // namespace gpuwork::journal
