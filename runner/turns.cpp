#include "runner/turns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <utility>

#include "reports/base/error.hpp"
#include "reports/base/lists.hpp"
#include "reports/context/context.hpp"
#include "reports/gate/pauses.hpp"
#include "reports/gate/rounds.hpp"
#include "reports/journal/loss.hpp"
#include "runner/record.hpp"
#include "runner/turn_side.hpp"

namespace gpuwork {
namespace {

/// Unclear rows get so many rounds however long they take, unless the gate has failed already.
constexpr Index kAssuredRounds = 10;
constexpr Index kMostRounds = 40;

/// The two programs cannot be resident together. It says why.
class NotTogether : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Rounds {
 public:
  Rounds(const TurnsRequest& request, bool resident, Supervisor& supervisor)
      : request_(request),
        looks_(request.rounds ? RoundSet() : usual_looks()),
        supervisor_(supervisor),
        base_("base", request.base_command, context_of(request.base_command), supervisor),
        new_("new", request.new_command, context_of(request.new_command), supervisor),
        plan_{.resident = resident} {}

  Turns run() {
    const Ns start_ns = journal::now().unix_ns;
    for (Ns before_ns = start_ns;;) {
      run_round();
      const Index done = ++plan_.round;
      if (done == request_.rounds.value_or(kMostRounds)) break;
      if (done == 2 && base_.has_paused()) so_far();  // Finds out early if pauses change a program.
      if (looks_.contains(done) && !look()) break;
      const Ns now_ns = journal::now().unix_ns, next_ns = now_ns - std::exchange(before_ns, now_ns);
      const bool assured = looks_.empty() || done < *looks_.begin() || (done < kAssuredRounds && !failing_);
      if (!assured && now_ns + next_ns - start_ns > request_.time_limit_ns) break;
    }
    return {checked(base_, base_.journal().finish()), checked(new_, new_.journal().finish())};
  }

 private:
  [[nodiscard]] Run context_of(const std::vector<std::string>& command) const {
    Run context = describe_context("record", command, {});
    context.settings = {{"api", "launch"}, {"graphs", "node"}, {"turns", id_}};
    if (!looks_.empty()) context.settings[kLooksSetting] = rounds_text(looks_);
    return context;
  }

  void run_round() {
    // Of each two rounds, each side goes first in one.
    const bool base_first = plan_.round % 2 == 0 ? random_() % 2 == 0 : !base_first_.contains(plan_.round - 1);
    if (base_first) base_first_.insert(plan_.round);
    TurnSide* runs = base_first ? &base_ : &new_;
    TurnSide* waits = base_first ? &new_ : &base_;
    for (TurnSide* side : {runs, waits}) side->begin_round(plan_, side == runs);
    const auto failed = [&] { return runs->end() && runs->end()->status != 0; };
    while (!runs->end()) {
      runs->take_turn(*waits);
      if (failed() || supervisor_.stop_signal() != 0) break;
      if (waits->should_follow(*runs)) std::swap(runs, waits);
    }
    // The other side may hold a lock or a port, which it must give up before all starts again.
    while (waits->has_paused() && !waits->end() && supervisor_.stop_signal() == 0) waits->take_turn(*runs);
    for (TurnSide* side : {runs, waits}) side->end_round();
    if (const int signal = supervisor_.stop_signal()) {
      throw Error(static_cast<ExitCode>(128 + signal),
                  "interrupted; stopping at will makes the intervals wrong, so there is no verdict");
    }
    if (const auto& end = runs->end(); end && end->status != 0) refuse(*runs, *end);
  }

  [[noreturn]] void refuse(const TurnSide& side, const ChildEnd& end) const {
    const std::string text =
        fmt::format("the {} command {} in round {}", side.name(), describe_end(end), plan_.round + 1);
    if (plan_.resident && (base_.has_paused() || new_.has_paused() || end.signal == SIGTTIN)) throw NotTogether(text);
    // A shell's statuses for a program that it cannot run, and for one that it cannot find.
    if (end.status == 126 || end.status == 127)
      throw InputError(fmt::format("the {} command cannot be run", side.name()));
    const bool refused = end.status == kExitUsage || end.status == kExitNoGpu;
    throw Error(refused ? static_cast<ExitCode>(end.status) : kExitFailed, text);
  }

  [[nodiscard]] Run checked(const TurnSide& side, Run run) const {
    run.settings[kBaseFirstSetting] = rounds_text(base_first_);
    if (capture_failed(run)) throw NoGpuError(fmt::format("the {} command: {}", side.name(), run.warnings.at(0)));
    if (!run.benchmarks.empty()) run.source = "bench";
    if (!run.benchmarks.empty() || side.pauses().empty()) return run;
    const Ns origin = run.start_unix_ns.value_or(0);
    const TimeSet pauses(transformed(side.pauses(), [&](Interval pause) {
      return Interval{pause.start - origin, pause.end - origin};
    }));
    if (works_in_pauses(run, pauses))
      throw NotTogether(fmt::format("the {} command's GPU work goes on while it is paused", side.name()));
    cut_out_pauses(run, pauses);
    if (gains_from_pauses(run))
      throw NotTogether(fmt::format("the {} command is quicker with pauses, as if it waits for input", side.name()));
    return run;
  }

  Turns so_far() {
    const auto of = [this](TurnSide& side) {
      Run run = side.journal().so_far();
      run.loss.erase(loss::kInterrupted);
      return checked(side, std::move(run));
    };
    return {of(base_), of(new_)};
  }

  /// Has the benchmarks that are decided left out from now on. Returns whether any row is still open.
  bool look() {
    const Turns turns = so_far();
    const Comparison comparison = request_.compare(turns.base, turns.changed);
    failing_ = comparison.exit_code() == kExitFailed;
    // More rounds of a recorded program would cost as much as the first, and leave the answer as it is.
    if (failing_ && turns.changed.benchmarks.empty()) return false;
    std::set<std::string> open = open_measurements(comparison);
    std::erase_if(open, [&](const std::string& name) { return plan_.skipped_rows.contains(name); });
    for (const Run* run : {&turns.base, &turns.changed}) {
      for (const Benchmark& row : run->benchmarks) {
        if (!open.contains(row.name)) plan_.skipped_rows.insert(row.name);
      }
    }
    return !open.empty();
  }

  const TurnsRequest& request_;
  const RoundSet looks_;
  const std::string id_ = fmt::format("{}-{}", request_.seed, journal::now().unix_ns);
  Supervisor& supervisor_;
  TurnSide base_, new_;
  RoundPlan plan_;
  std::mt19937_64 random_{request_.seed};
  RoundSet base_first_;
  bool failing_ = false;
};

}  // namespace

Turns run_in_turns(const TurnsRequest& request) {
  Supervisor supervisor;
  try {
    return Rounds(request, !request.one_at_a_time, supervisor).run();
  } catch (const NotTogether& why) {
    fmt::print(stderr, "gpuwork: {}; starting again with one program at a time, as --one-at-a-time does\n", why.what());
    Turns turns = Rounds(request, false, supervisor).run();
    for (Run* run : {&turns.base, &turns.changed}) {
      run->warnings.push_back(fmt::format("The programs ran one at a time, because at the first try {}.", why.what()));
    }
    return turns;
  }
}

}  // namespace gpuwork
