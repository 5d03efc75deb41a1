#include "profiler/capture/hang_watch.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "reports/journal/loss.hpp"

namespace gpuwork::capture {
namespace {

/// A buffer is lent a little before the work in it starts.
constexpr Ns kLendingLeadNs = 200'000'000;
constexpr std::size_t kMostStreams = 4096;

template <class Work>
constexpr WorkKind kKindOf = std::is_base_of_v<journal::Kernel, Work> ? WorkKind::kernel
                             : std::is_same_v<Work, journal::Copy>    ? WorkKind::copy
                             : std::is_same_v<Work, journal::Memset>  ? WorkKind::memset
                                                                      : WorkKind::graph;

template <class Work>
concept IsWork = requires(Work work) {
  work.place;
}
&&!std::is_same_v<Work, journal::StuckWork>;

template <IsWork Work>
std::string_view name_of_work(const Work& work) {
  if constexpr (requires { work.name; }) return work.name.view;
  return name_of(kKindOf<Work>);
}

}  // namespace

void HangWatch::write(const journal::Record& record) {
  const auto passes = [&]<class Kind>(const Kind& typed) {
    if constexpr (IsWork<Kind>) {
      const std::scoped_lock lock(mutex_);
      if (typed.place.duration_ns == kNone) {
        add_unfinished(record, typed.place, kKindOf<Kind>, name_of_work(typed));
        return false;
      }
      add_finished(typed.place);
    } else if constexpr (std::is_same_v<Kind, journal::Call>) {
      const std::scoped_lock lock(mutex_);
      if (flushing_) launches_[typed.correlation.id] = typed.start.unix_ns;
    } else if constexpr (std::is_same_v<Kind, journal::NodeStack>) {
      if (typed.start.unix_ns != 0) return true;
      const std::scoped_lock lock(mutex_);
      if (last_added_ != nullptr) last_added_->stuck.stack = typed.stack;
      return false;
    }
    return true;
  };
  if (std::visit(passes, record)) sink_.write(record);
}

void HangWatch::add_finished(const journal::Place& place) {
  const StreamKey stream{place.context, place.stream};
  if (last_ends_.size() >= kMostStreams) last_ends_.clear();
  std::int64_t& last_end = last_ends_[stream];
  last_end = std::max(last_end, place.start.unix_ns + place.duration_ns);
  const auto suspect = suspects_.find(stream);
  if (suspect != suspects_.end() && !suspect->second.is_new && place.start.unix_ns > suspect->second.stuck.seen.unix_ns)
    end(suspect, place.start);
}

void HangWatch::add_unfinished(const journal::Record& work, const journal::Place& place, WorkKind kind,
                               std::string_view name) {
  last_added_ = nullptr;
  if (!flushing_) return sink_.write(journal::Loss{{loss::kUnfinishedRecords}});
  Suspect added{work, {.id = ++last_id_, .place = place, .kind = kind}, std::string(name)};
  const auto [found, is_first] = suspects_.try_emplace({place.context, place.stream}, added);
  Suspect& first = found->second;
  // Buffers come in any order, but a graph's nodes are in theirs.
  const bool is_earlier = first.is_new && static_cast<std::int32_t>(place.launch.id - first.stuck.place.launch.id) < 0;
  if (is_earlier) {
    added.stuck.behind = first.stuck.behind;
    added.next = first.name;
    first = std::move(added);
  }
  if (is_first || is_earlier) last_added_ = &first;
  if (is_first) return;
  if (first.stuck.behind++ == 0 && !is_earlier) first.next = name;
  sink_.write(journal::Loss{{loss::kUnfinishedRecords}});
}

void HangWatch::date(Suspect& suspect, journal::Time now, Ns held_ns) {
  journal::Place& place = suspect.stuck.place;
  const auto launch = launches_.find(place.launch.id);
  const std::int64_t launched = launch != launches_.end() ? launch->second : now.unix_ns - held_ns;
  place.start.unix_ns = std::min(std::max(launched, last_ends_[{place.context, place.stream}]), now.unix_ns);
  place.duration_ns = 0;
  suspect.stuck.seen = now;
  suspect.is_new = false;
}

bool HangWatch::check(journal::Time now, Ns held_ns, const std::function<void()>& force_flush) {
  std::unique_lock lock(mutex_);
  if (held_ns >= stuck_ns_ + kLendingLeadNs) {
    flushing_ = true;
    lock.unlock();
    force_flush();
    lock.lock();
    flushing_ = false;
    last_added_ = nullptr;
  }
  bool has_news = false;
  for (Suspect& suspect : std::views::values(suspects_)) {
    if (suspect.is_new) date(suspect, now, held_ns);
    if (suspect.is_written || now.unix_ns - suspect.stuck.place.start.unix_ns < stuck_ns_) continue;
    journal::StuckWork stuck = suspect.stuck;
    stuck.noticed = now;
    stuck.name = {suspect.name};
    stuck.next = {suspect.next};
    sink_.write(stuck);
    suspect.is_written = has_news = true;
  }
  launches_.clear();
  return has_news;
}

void HangWatch::wait_has_ended(const journal::Wait& wait, journal::Time now) {
  const std::scoped_lock lock(mutex_);
  for (auto suspect = suspects_.begin(); suspect != suspects_.end();) {
    const auto [context, stream] = suspect->first;
    const bool waited_for = wait.kind == WaitKind::host_on_device
                                ? wait.context == context
                                : wait.kind == WaitKind::host_on_stream && wait.stream == stream;
    suspect = waited_for && !suspect->second.is_new ? end(suspect, now) : std::next(suspect);
  }
}

// Work that was never called stuck was caught by chance in a long queue, and nothing bounds its time.
HangWatch::Suspects::iterator HangWatch::end(Suspects::iterator suspect, journal::Time latest) {
  Suspect& ended = suspect->second;
  const auto restore = [&]<class Kind>(Kind& work) {
    if constexpr (IsWork<Kind>) {
      work.place = ended.stuck.place;
      work.place.duration_ns = std::max<Ns>(latest.unix_ns - work.place.start.unix_ns, 0);
      if constexpr (requires { work.name; }) work.name = {ended.name};
    }
  };
  const bool is_bounded = ended.is_written && ended.stuck.seen.unix_ns - ended.stuck.place.start.unix_ns >= stuck_ns_;
  std::visit(restore, ended.work);
  sink_.write(is_bounded ? ended.work : journal::Loss{{loss::kUnfinishedRecords}});
  if (ended.is_written) sink_.write(journal::StuckEnd{ended.stuck.id, latest});
  if (last_added_ == &ended) last_added_ = nullptr;
  return suspects_.erase(suspect);
}

void HangWatch::finish() {
  const std::scoped_lock lock(mutex_);
  if (const auto lost = std::exchange(suspects_, {}); !lost.empty())
    sink_.write(journal::Loss{{loss::kUnfinishedRecords}, std::ssize(lost)});
}

}  // namespace gpuwork::capture
