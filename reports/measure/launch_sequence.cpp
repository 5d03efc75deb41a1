#include "reports/measure/launch_sequence.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "reports/measure/groupings.hpp"
#include "reports/measure/loops.hpp"
#include "reports/model/call_kind.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr std::int64_t kInputUploadBytes = std::int64_t{32} << 10;
constexpr std::size_t kMostTimedLaunches = 8;

/// An operation or a wait.
struct Request {
  Ns time = 0;
  Index call = kNone, operation = kNone;

  auto operator<=>(const Request&) const = default;
};

Traits traits_of_work(const Work& work) {
  Traits traits = 0;
  for (const auto& [has, bit] : {std::pair(is_compute(work), trait::kComputes),
                                 {work.in_graph || work.kind == WorkKind::graph, trait::kGraph},
                                 {work.copy == CopyKind::HtoD, trait::kUploads},
                                 {work.copy == CopyKind::DtoH, trait::kReads},
                                 {is_optimizer(work), trait::kOptimizer},
                                 {is_attention(work), trait::kAttention},
                                 {picks_token(work), trait::kPicksToken}}) {
    if (has) traits |= bit;
  }
  return traits;
}

/// An event that a stream then waits for orders work, and times none.
std::vector<bool> find_timed_calls(const Timeline& timeline, const std::vector<CallKind>& kinds) {
  struct Bracket {
    bool open = false;
    std::vector<Index> launches, closed;
  };
  const Calls& calls = timeline.calls;
  std::vector<bool> timed(calls.size());
  std::vector<Bracket> threads(timeline.threads.size());
  for (Index call = 0; call < std::ssize(calls); ++call) {
    Bracket& bracket = threads[calls.thread[call]];
    const CallKind kind = kinds[calls.name[call]];
    if (kind == CallKind::event_record) {
      for (const Index launch : bracket.launches) timed[launch] = true;
      if (!bracket.launches.empty()) bracket.closed = std::exchange(bracket.launches, {});
      bracket.open = true;
    } else if (kind == CallKind::stream_wait_for_event || kind == CallKind::host_function) {
      for (const Index launch : bracket.closed) timed[launch] = false;
      bracket = {};
    } else if (is_copy_call(kind) || (kind == CallKind::launch && bracket.launches.size() == kMostTimedLaunches)) {
      bracket = {};
    } else if (kind == CallKind::launch && bracket.open) {
      bracket.launches.push_back(call);
      bracket.closed.clear();
    }
  }
  return timed;
}

class SequenceMaker {
 public:
  explicit SequenceMaker(const Run& run)
      : timeline_(run.timeline),
        kinds_(call_kinds(timeline_)),
        timed_(find_timed_calls(timeline_, kinds_)),
        names_(timeline_),
        requests_(run.processes.size()),
        sequences_(run.processes.size()) {
    for (const Work& work : timeline_.works) traits_.push_back(traits_of_work(work));
  }

  std::vector<LaunchSequence> make() {
    add_operations();
    add_waits();
    for (std::size_t process = 0; process < sequences_.size(); ++process) {
      std::vector<Request> requests = std::move(requests_[process]);
      if (!std::ranges::is_sorted(requests)) std::ranges::stable_sort(requests);
      add_entries(requests, sequences_[process]);
    }
    return std::move(sequences_);
  }

 private:
  void add_operations() {
    const Operations& operations = timeline_.operations;
    const bool has_calls = std::ranges::any_of(operations.call, [](Index call) { return call != kNone; });
    std::vector<std::optional<Ns>> last_launch(timeline_.streams.size());
    launches_.resize(timeline_.threads.size());
    for (Index i = 0; i < std::ssize(operations); ++i) {
      std::optional<Ns>& time = last_launch[operations.stream[i]];
      if (const Index call = operations.call[i]; call != kNone) {
        time = timeline_.calls.start_ns[call];
        launches_[timeline_.calls.thread[call]] = true;
      } else if (!has_calls) {
        time = operations.start_ns[i];
      } else if (time) {
        ++*time;  // Work whose launch was not traced goes with the work before it on its stream.
      }
      const Index process = timeline_.stream_of(i).process;
      if (time && !is_migration(timeline_.work_of(i))) {
        requests_[process].push_back({*time, operations.call[i], i});
      } else {
        sequences_[process].unlaunched.push_back(i);
      }
    }
  }

  void add_waits() {
    const Calls& calls = timeline_.calls;
    for (Index call = 0; call < std::ssize(calls); ++call) {
      if (!is_host_wait(kinds_[calls.name[call]]) || !launches_[calls.thread[call]]) continue;
      requests_[timeline_.threads[calls.thread[call]].process].push_back({calls.end_ns(call), call});
    }
  }

  /// The first symbols are the works' names, the next is a wait's, and the others are graphs'.
  [[nodiscard]] Index wait_symbol() const { return static_cast<Index>(names_.names.size()); }

  /// The nodes of a graph may run in any order.
  Index symbol_of(std::span<const Request> launch) {
    const auto name = [&](const Request& each) { return names_.of_work[timeline_.operations.work[each.operation]]; };
    if (launch.front().operation == kNone) return wait_symbol();
    // A sampled graph is the same, whether it was traced whole or by node.
    auto sum = static_cast<std::uint64_t>(timeline_.work_of(launch.front().operation).sampled_graph);
    if (sum == 0 && launch.size() == 1) return name(launch.front());
    for (const Request& node : launch.first(sum == 0 ? launch.size() : 0)) sum += scatter(name(node));
    return graphs_.try_emplace(sum, wait_symbol() + 1 + static_cast<Index>(graphs_.size())).first->second;
  }

  void add_entries(std::span<const Request> requests, LaunchSequence& sequence) {
    Index first_thread = kNone;
    while (!requests.empty()) {
      const auto [time, call, operation] = requests.front();
      std::size_t size = 1;
      const bool is_launch = call != kNone && operation != kNone;
      while (is_launch && size < requests.size() && requests[size].call == call && requests[size].operation != kNone)
        ++size;
      const std::span<const Request> launch = requests.first(size);
      requests = requests.subspan(size);
      const Index symbol = symbol_of(launch);
      if (symbol == wait_symbol() && (sequence.symbols.empty() || sequence.symbols.back() == symbol)) continue;

      Traits traits = symbol == wait_symbol() ? trait::kReads : 0;
      for (const Request& each : launch) {
        if (each.operation == kNone) continue;
        sequence.operations.push_back(each.operation);
        const bool is_sampled = timeline_.work_of(each.operation).sampled_graph != 0;
        const Traits own =
            is_sampled ? trait::kComputes | trait::kGraph : traits_[timeline_.operations.work[each.operation]];
        traits |= own;
        if ((own & trait::kUploads) != 0 && timeline_.operations.bytes[each.operation] >= kInputUploadBytes)
          traits |= trait::kUploadsInput;
      }
      if (call != kNone && (traits & trait::kComputes) != 0) {
        if (first_thread == kNone) first_thread = timeline_.calls.thread[call];
        traits |= timeline_.calls.thread[call] == first_thread ? trait::kFirstThread : trait::kOtherThread;
        if (timed_[call]) traits |= trait::kTimed;
      }
      sequence.symbols.push_back(symbol);
      sequence.traits.push_back(traits);
      sequence.times.push_back(time);
      sequence.first.push_back(static_cast<Index>(sequence.operations.size()));
    }
  }

  const Timeline& timeline_;
  std::vector<CallKind> kinds_;
  std::vector<bool> timed_;     ///< By call.
  std::vector<bool> launches_;  ///< By thread.
  WorkNames names_;
  std::vector<Traits> traits_;  ///< By work.
  std::map<std::uint64_t, Index> graphs_;
  std::vector<std::vector<Request>> requests_;
  std::vector<LaunchSequence> sequences_;
};

}  // namespace

std::vector<LaunchSequence> launch_sequences(const Run& run) { return SequenceMaker(run).make(); }

std::optional<LaunchSequence> of_busiest_device(const Timeline& timeline, const LaunchSequence& sequence) {
  std::map<Index, std::int64_t> counts;
  for (const Index operation : sequence.operations) ++counts[timeline.stream_of(operation).device];
  if (counts.size() < 2) return std::nullopt;
  const Index busiest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  LaunchSequence own{.operations = sequence.operations, .unlaunched = sequence.unlaunched};
  for (Index i = 0; i < sequence.size(); ++i) {
    const std::span<const Index> launched = sequence.operations_of(i, i + 1);
    if (i > 0 && !launched.empty() && timeline.stream_of(launched.front()).device != busiest) {
      own.first.back() = sequence.first[i + 1];
      continue;
    }
    own.symbols.push_back(sequence.symbols[i]);
    own.traits.push_back(sequence.traits[i]);
    own.times.push_back(sequence.times[i]);
    own.first.push_back(sequence.first[i + 1]);
  }
  return own;
}

}  // namespace gpuwork
