#include "runner/turn_side.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utility>

#include "runner/record.hpp"
#include "runner/workers.hpp"

namespace gpuwork {
namespace {

/// Far shorter than the seconds over which a machine drifts, and far longer than it takes to refill the caches.
constexpr Ns kRecordedTurnNs = 100'000'000;

/// -1 if there can be none there. The processes then run one after the other.
int listen_at(const std::string& path) {
  const auto address = journal::socket_address(path);
  if (!address) return -1;
  const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (bind(listener, reinterpret_cast<const sockaddr*>(&*address), sizeof *address) == 0 &&
      listen(listener, SOMAXCONN) == 0) {
    return listener;
  }
  close(listener);
  return -1;
}

}  // namespace

TurnSide::TurnSide(const char* name, const std::vector<std::string>& command, const Run& context,
                   Supervisor& supervisor)
    : name_(name),
      spec_(injected(command)),
      supervisor_(supervisor),
      journal_({}, context),
      socket_path_(journal_.path() / ".turns"),
      listener_(listen_at(socket_path_)) {}

TurnSide::~TurnSide() {
  close(link_);
  close(listener_);
}

void TurnSide::begin_round(const RoundPlan& plan, bool goes_first) {
  plan_ = plan;
  goes_first_ = goes_first;
  child_.reset();
  end_.reset();
  rows_seen_.clear();
  paused_ns_ = own_ns_ = 0;
}

void TurnSide::start() {
  ChildSpec spec = spec_;
  spec.output_to_stderr = spec.is_worker = true;
  std::string& flags = spec.variables[journal::kFlagsVariable] = "--gpuwork_supervised";
  for (const std::string& row : plan_.skipped_rows) flags += "\n--gpuwork_skip=" + row;
  spec.in_own_group = plan_.resident && listener_ >= 0;
  if (plan_.resident && listener_ < 0 && plan_.round == 0) {
    fmt::print(stderr,
               "gpuwork: the {} command runs without pauses, because there can be no socket {}; try a shorter TMPDIR\n",
               name_, socket_path_);
  }
  spec.variables[journal::kTurnsVariable] = spec.in_own_group ? socket_path_ : "";
  // A recorded program's first round shows what it does when it is not paused.
  child_ =
      journal_.start(supervisor_, spec, {.repetition = plan_.round, .turn_ns = plan_.round > 0 ? kRecordedTurnNs : 0});
}

void TurnSide::take_turn(const TurnSide& other) {
  child_ ? resume(other) : start();
  while (child_ && !(end_ = supervisor_.wait(*child_, listener_)) && !accept_request()) {
  }
}

void TurnSide::resume(const TurnSide& other) {
  journal::TurnGrant grant;
  if (!other.end_ && other.has_paused() && is_not_ahead_of(other) && other.is_not_ahead_of(*this)) {
    // The side that started first also leaves each benchmark first. The order in which they allocate decides where
    // their memory lies, which changes a short kernel or copy by up to 15%. The estimate corrects for a round's order.
    grant = {other.request_.cpu, goes_first_ ? other.request_.wants_more : 1};
  }
  signal_groups(SIGCONT);
  pauses_.back().end = journal::now().unix_ns;
  paused_ns_ += pauses_.back().length();
  send(link_, &grant, sizeof grant, MSG_NOSIGNAL);
  close(std::exchange(link_, -1));
}

bool TurnSide::accept_request() {
  const Ns now = journal::now().unix_ns;
  const pid_t known = request_.pid;
  link_ = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  // In a container, a process's number for itself may be another process's here.
  if (recv(link_, &request_, sizeof request_, 0) != sizeof request_ || request_.pid <= 0 ||
      (request_.pid != known && !has_mark(request_.pid, worker_mark()))) {
    request_.pid = known;
    close(std::exchange(link_, -1));
    return false;
  }
  requester_group_ = getpgid(request_.pid);
  signal_groups(SIGSTOP);
  if (has_paused()) own_ns_ += now - pauses_.back().end;
  pauses_.push_back({now, now});
  rows_seen_.insert(request_.row);
  return true;
}

// All of it stops, or a data loader would work ahead in the other side's time. A launcher gives ranks groups of their
// own.
void TurnSide::signal_groups(int signal) const {
  for (const pid_t group : std::set{child_ ? child_->pid : 0, requester_group_}) {
    if (group > 1 && group != getpgrp()) kill(-group, signal);
  }
}

bool TurnSide::should_follow(const TurnSide& other) const {
  if (end_ || other.end_) return !end_;
  if (!has_paused()) return true;
  return request_.row == 0 && other.request_.row == 0 ? own_ns_ <= other.own_ns_ : is_not_ahead_of(other);
}

bool TurnSide::is_not_ahead_of(const TurnSide& other) const {
  if (other.rows_seen_.contains(request_.row)) return true;
  // Where each is in a benchmark that the other has not met, one of them is new or gone, and either may be.
  return !rows_seen_.contains(other.request_.row) && rows_seen_.size() <= other.rows_seen_.size();
}

void TurnSide::end_round() {
  if (child_ && !end_) {
    kill_workers(worker_mark());
    signal_groups(SIGKILL);
    supervisor_.wait(*child_);
  }
  if (!end_) return;
  if (end_->status != 0) kill_workers(worker_mark());
  ChildEnd own = *end_;
  own.wall_ns -= paused_ns_;
  journal_.count_time(own);
  journal_.end_repetition(plan_.round, own);
}

}  // namespace gpuwork
