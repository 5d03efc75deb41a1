#include "reports/journal/segment_writer.hpp"

#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace gpuwork::journal {
namespace {

constexpr Ns kSignOfLifeNs = 1'000'000'000;
/// Threads and warnings may come without end, and no record says when one is over.
constexpr std::size_t kMostOfAKind = 1000;
/// These end a segment, so that the supervisor prints them at once. More could push out the segments that hold work.
constexpr std::int64_t kUrgentWarnings = 3;
/// More launches than the driver queues on a stream.
constexpr std::size_t kRecentNotes = 4096;

template <class Kind, class... Kinds>
constexpr bool kIsAnyOf = (std::is_same_v<Kind, Kinds> || ...);

/// The process's description must come first.
template <class Kind>
std::size_t rank_of() {
  return std::is_same_v<Kind, ProcessStart> ? 0 : Record(std::in_place_type<Kind>).index() + 1;
}

}  // namespace

SegmentWriter::KeptRecord::KeptRecord(const Record& original) : record(original) {
  std::visit([this](auto& typed) { typed.fields(typed, *this); }, record);
}

SegmentWriter::SegmentWriter(std::string folder, const std::string& stem, Ns segment_ns, std::int64_t most_files)
    : folder_(std::move(folder)),
      stem_(stem + "-" + std::to_string(now().unix_ns)),
      segment_ns_(segment_ns),
      most_files_(most_files) {
  begin_segment(now());
}

void SegmentWriter::begin_segment(Time now) {
  writer_ = std::make_shared<Writer>(folder_, stem_ + std::string(kSegmentMark) + std::to_string(++number_));
  files_.push_back(writer_->path());
  began_ = now;
  has_work_ = has_news_ = false;
  writer_->write(SegmentStart{now, number_, std::ssize(standing_)});
  for (KeptRecord& kept : std::views::values(standing_)) {
    if (auto* edge = std::get_if<WindowEdge>(&kept.record)) edge->time = now;
    writer_->write(kept.record);
  }
  for (const auto& note : recent_notes_) {
    if (const auto* call = std::get_if<CallStack>(&note)) write_stack(call->stack);
    std::visit([this](const auto& typed) { writer_->write(typed); }, note);
  }
}

void SegmentWriter::keep(const auto& record, std::int64_t id, std::string_view name) {
  using Kind = std::remove_cvref_t<decltype(record)>;
  const std::size_t rank = rank_of<Kind>();
  standing_.insert_or_assign(Key{rank, id, name}, KeptRecord(record));
  if constexpr (kIsAnyOf<Kind, ThreadState, Warning, StuckWork>) {
    const auto first = standing_.lower_bound({rank, INT64_MIN, ""});
    if (std::cmp_greater(std::distance(first, standing_.lower_bound({rank + 1, INT64_MIN, ""})), kMostOfAKind))
      standing_.erase(first);
  }
}

template <class Kind>
void SegmentWriter::forget(std::int64_t id) {
  standing_.erase({rank_of<Kind>(), id, ""});
}

void SegmentWriter::keep_stack(std::int64_t id, Stack stack, Text file, Text name) {
  stack.file = &*stack_texts_.emplace(file.view).first;
  stack.name = &*stack_texts_.emplace(name.view).first;
  stacks_.resize(std::max<std::size_t>(stacks_.size(), id + 1));
  stacks_[id] = stack;
}

void SegmentWriter::write_stack(std::int64_t id) {
  std::vector<std::int64_t> unwritten;
  for (; id < std::ssize(stacks_) && stacks_[id].file != nullptr; id = stacks_[id].parent) {
    if (std::exchange(stacks_[id].written_in, number_) == number_) break;
    unwritten.push_back(id);
  }
  for (const std::int64_t each : std::views::reverse(unwritten)) {
    const Stack& stack = stacks_[each];
    writer_->write(stack.is_native
                       ? Record(NativeStack{each, stack.parent, {*stack.file}, {*stack.name}, stack.position})
                       : PythonStack{each, stack.parent, {*stack.file}, {*stack.name}, stack.position});
  }
}

bool SegmentWriter::take(const auto& record) {
  using Kind = std::remove_cvref_t<decltype(record)>;
  if constexpr (requires { record.stack; }) write_stack(record.stack);
  if constexpr (kIsAnyOf<Kind, Kernel, ClusteredKernel, Copy, Memset, Graph, Loss>) has_work_ = true;
  if constexpr (kIsAnyOf<Kind, StuckWork, StuckEnd>) has_news_ = true;
  if constexpr (std::is_same_v<Kind, Warning>) has_news_ = has_news_ || ++warnings_ <= kUrgentWarnings;
  if constexpr (kIsAnyOf<Kind, CallStack, GraphReplay>) {
    if (recent_notes_.size() == kRecentNotes) recent_notes_.pop_front();
    recent_notes_.emplace_back(record);
  }

  if constexpr (kIsAnyOf<Kind, ProcessStart, CudaStart, WindowEdge>) {
    keep(record);
  } else if constexpr (kIsAnyOf<Kind, Gpu, GreenContext, ThreadState, StuckWork>) {
    keep(record, record.id);
  } else if constexpr (std::is_same_v<Kind, Variable>) {
    keep(record, 0, record.name.view);
  } else if constexpr (std::is_same_v<Kind, Version>) {
    keep(record, 0, record.library.view);
  } else if constexpr (std::is_same_v<Kind, Warning>) {
    keep(record, 0, record.text.view);
  } else if constexpr (std::is_same_v<Kind, GpuAttribute>) {
    keep(record, record.id, record.key.view);
  } else if constexpr (std::is_same_v<Kind, Context>) {
    record.destroyed ? forget<Context>(record.id) : keep(record, record.id);
  } else if constexpr (std::is_same_v<Kind, RangeStart>) {
    if (record.scope != RangeScope::instant) keep(record, record.id);
  } else if constexpr (std::is_same_v<Kind, RangeEnd>) {
    forget<RangeStart>(record.id);
  } else if constexpr (std::is_same_v<Kind, StuckEnd>) {
    forget<StuckWork>(record.id);
  } else if constexpr (std::is_same_v<Kind, End>) {
    ended_ = true;
  } else if constexpr (std::is_same_v<Kind, PythonStack>) {
    keep_stack(record.id, {record.parent, record.line}, record.file, record.function);
    return false;
  } else if constexpr (std::is_same_v<Kind, NativeStack>) {
    keep_stack(record.id, {.parent = record.parent, .position = record.address, .is_native = true}, record.binary,
               record.stamp);
    return false;
  }
  return true;
}

void SegmentWriter::write(const Record& record) {
  const std::scoped_lock lock(mutex_);
  if (std::visit([this](const auto& typed) { return take(typed); }, record)) writer_->write(record);
}

int SegmentWriter::flush(Time now) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Writer> older = writer_;
  const Ns age = std::abs(now.unix_ns - began_.unix_ns);
  if (!ended_ && (has_news_ || (has_work_ && age >= segment_ns_) || older->size_bytes() >= kFullBytes)) {
    older->write(SegmentEnd{now});
    begin_segment(now);
  } else if (std::abs(now.unix_ns - last_sign_of_life_.unix_ns) >= kSignOfLifeNs) {
    older->write(SignOfLife{last_sign_of_life_ = now});
  }
  const std::shared_ptr<Writer> newer = writer_;
  lock.unlock();
  for (; std::ssize(files_) > most_files_; files_.pop_front()) {
    for (const std::string_view suffix : {std::string_view(), kFailedSuffix})
      unlink((files_.front() + std::string(suffix)).c_str());
  }
  const int error = older->flush();
  return newer == older ? error : std::max(error, newer->flush());
}

}  // namespace gpuwork::journal
