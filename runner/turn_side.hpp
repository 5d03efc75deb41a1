// One of the two commands of `gpuwork ab`: its journal, and its process, which runs only when it has the turn.
#pragma once

#include <set>

#include "reports/journal/turns.hpp"
#include "runner/journal_folder.hpp"

namespace gpuwork {

struct RoundPlan {
  Index round = 0;
  bool resident = false;  ///< The process may pause.
  std::set<std::string> skipped_rows;
};

class TurnSide {
 public:
  TurnSide(const char* name, const std::vector<std::string>& command, const Run& context, Supervisor& supervisor);
  ~TurnSide();
  TurnSide(const TurnSide&) = delete;
  TurnSide& operator=(const TurnSide&) = delete;

  void begin_round(const RoundPlan& plan, bool goes_first);
  /// Starts or resumes the process, and returns when it has paused or ended.
  void take_turn(const TurnSide& other);
  /// Kills the process if it has not ended.
  void end_round();

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] const std::optional<ChildEnd>& end() const { return end_; }
  [[nodiscard]] bool has_paused() const { return !rows_seen_.empty(); }
  /// Whether it should run before `other` runs again, so that the two keep abreast: in the same benchmark,
  /// or after as much time of their own.
  [[nodiscard]] bool should_follow(const TurnSide& other) const;

  /// On the wall clock.
  [[nodiscard]] const std::vector<Interval>& pauses() const { return pauses_; }
  JournalFolder& journal() { return journal_; }

 private:
  [[nodiscard]] bool is_not_ahead_of(const TurnSide& other) const;
  void start();
  void resume(const TurnSide& other);
  /// Returns whether the caller was one of our processes, and is now paused with all that it has started.
  bool accept_request();
  void signal_groups(int signal) const;

  const char* name_;
  const ChildSpec spec_;
  Supervisor& supervisor_;
  JournalFolder journal_;
  const std::string socket_path_;
  int listener_ = -1, link_ = -1;
  std::vector<Interval> pauses_;

  // Of the round:
  RoundPlan plan_;
  bool goes_first_ = false;
  std::optional<Child> child_;
  std::optional<ChildEnd> end_;
  journal::TurnRequest request_;
  pid_t requester_group_ = 0;
  std::set<std::uint32_t> rows_seen_;
  Ns paused_ns_ = 0, own_ns_ = 0;  // Since its first pause.
};

}  // namespace gpuwork
