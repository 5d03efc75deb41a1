#include "reports/formats/kineto_stacks.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "reports/formats/kineto.hpp"
#include "reports/formats/kineto_frames.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/stacks.hpp"

namespace gpuwork {
namespace {

constexpr Ns kLeastSampleNs = 400'000;
constexpr Ns kMostSamplesInAStretch = 64;

/// The stack of each thread, in a sweep through time. Only the stacks that are asked for enter the timeline.
class PythonThreads {
 public:
  PythonThreads(Timeline& timeline, Index python_domain)
      : timeline_(timeline),
        builder_(timeline),
        threads_(timeline.threads.size()),
        frame_of_name_(timeline.names.size(), kNone) {
    const Ranges& ranges = timeline.ranges;
    for (const std::string& name : timeline.names) {
      runs_backward_.push_back(name.starts_with("<built-in method run_backward "));
      of_engine_.push_back(name.starts_with("autograd::engine"));
    }
    for (Index row = 0; row < std::ssize(ranges); ++row) {
      if (ranges.domain[row] == python_domain) threads_[ranges.thread[row]].frames.push_back(row);
    }
    for (Index thread = 0; thread < std::ssize(threads_); ++thread) prepare(thread);
    for (Index row = 0; row < std::ssize(ranges); ++row) {
      // The thread that calls backward() runs the engine too, but inside its own frames.
      ThreadFrames& thread = threads_[ranges.thread[row]];
      if (of_engine_[ranges.name[row]] && thread.framed.within({ranges.start_ns[row], ranges.start_ns[row] + 1}) == 0)
        thread.is_autograd = true;
    }
  }

  /// From its first frame's start to its last one's end.
  [[nodiscard]] std::optional<Interval> extent(Index thread) const {
    const std::vector<Interval>& framed = threads_[thread].framed.intervals();
    return framed.empty() ? std::nullopt : std::optional(hull(framed.front(), framed.back()));
  }

  /// `now` must never decrease.
  Index stack_at(Index thread, Ns now) {
    ThreadFrames& own = threads_[thread];
    advance(own, now);
    return build(own, own.is_autograd && own.built == 0 ? stack_in_backward(now) : kNone);
  }

 private:
  struct OpenFrame {
    Ns end = 0;
    Index name = kNone, stack = kNone;
    bool in_backward = false;
  };
  struct ThreadFrames {
    std::vector<Index> frames;  ///< Rows of the ranges.
    TimeSet framed;
    bool is_autograd = false;
    std::size_t next = 0;
    std::vector<OpenFrame> open;
    std::size_t built = 0;  ///< So many of the open frames have their stack.
  };

  void prepare(Index thread) {
    const Ranges& ranges = timeline_.ranges;
    std::vector<Index>& frames = threads_[thread].frames;
    std::ranges::sort(frames, {}, [&](Index i) { return std::tuple(ranges.start_ns[i], -ranges.duration_ns[i], i); });
    std::vector<Interval> outermost;
    for (const Index row : frames) {
      if (outermost.empty() || ranges.start_ns[row] >= outermost.back().end) outermost.push_back(ranges.time(row));
    }
    threads_[thread].framed = TimeSet(std::move(outermost));
    if (std::ranges::any_of(frames, [&](Index row) { return runs_backward_[ranges.name[row]]; }))
      callers_of_backward_.push_back(thread);
    if (frames.empty()) return;
    if (Frame first = kineto_frame(timeline_.names[ranges.name[frames.front()]]); is_main_script(first))
      main_scripts_.insert(std::move(first.file));
  }

  void advance(ThreadFrames& thread, Ns now) const {
    const Ranges& ranges = timeline_.ranges;
    std::vector<OpenFrame>& open = thread.open;
    const auto close_until = [&](Ns time) {
      while (!open.empty() && open.back().end <= time) open.pop_back();
      thread.built = std::min(thread.built, open.size());
    };
    for (; thread.next < thread.frames.size() && ranges.start_ns[thread.frames[thread.next]] <= now; ++thread.next) {
      const Index row = thread.frames[thread.next];
      close_until(ranges.start_ns[row]);
      // Old traces round to microseconds, so a frame may seem to outlast its caller.
      const OpenFrame caller = open.empty() ? OpenFrame{.end = kAllTime.end} : open.back();
      open.push_back({.end = std::min(ranges.end_ns(row), caller.end),
                      .name = ranges.name[row],
                      .in_backward = caller.in_backward || runs_backward_[ranges.name[row]]});
    }
    close_until(now);
  }

  Index build(ThreadFrames& thread, Index outer) {
    Index stack = thread.built == 0 ? outer : thread.open[thread.built - 1].stack;
    for (; thread.built < thread.open.size(); ++thread.built) {
      OpenFrame& frame = thread.open[thread.built];
      frame.stack = stack = push(stack, frame.name);
    }
    return stack;
  }

  Index push(Index parent, Index name) {
    if (frame_of_name_[name] != kNone) return builder_.push(parent, frame_of_name_[name]);
    Frame frame = kineto_frame(timeline_.names[name]);
    // A script may have the name of a standard module, such as profile.py.
    if (main_scripts_.contains(frame.file)) frame.library = false;
    const Index stack = builder_.push(parent, frame);
    frame_of_name_[name] = timeline_.stacks.frame[stack];
    return stack;
  }

  /// None if threads are in backward() at different places, since the trace does not say whose work autograd does.
  Index stack_in_backward(Ns now) {
    Index found = kNone;
    for (const Index each : callers_of_backward_) {
      ThreadFrames& thread = threads_[each];
      if (thread.is_autograd) continue;
      advance(thread, now);
      if (thread.open.empty() || !thread.open.back().in_backward) continue;
      const Index stack = build(thread, kNone);
      if (found != kNone && found != stack) return kNone;
      found = stack;
    }
    return found;
  }

  Timeline& timeline_;
  StackBuilder builder_;
  std::vector<ThreadFrames> threads_;
  std::vector<Index> callers_of_backward_;
  std::set<std::string> main_scripts_;
  std::vector<bool> runs_backward_, of_engine_;  ///< By name.
  std::vector<Index> frame_of_name_;
};

/// A call, or a piece of the time between two.
struct StackQuestion {
  Interval time;
  Index thread = kNone, call = kNone;

  /// The edges are less sure, since CUPTI and PyTorch have a clock each.
  [[nodiscard]] Ns middle() const { return std::midpoint(time.start, time.end); }
};

void ask_between_calls(Interval stretch, Index thread, std::vector<StackQuestion>& questions) {
  const Ns pieces = std::min(stretch.length() / kLeastSampleNs, kMostSamplesInAStretch);
  for (Ns i = 0; i < pieces; ++i) {
    const Ns length = stretch.length() / pieces, start = stretch.start + i * length;
    questions.push_back({{start, i + 1 < pieces ? start + length : stretch.end}, thread});
  }
}

std::vector<StackQuestion> stack_questions(const Timeline& timeline, const PythonThreads& python) {
  const Calls& calls = timeline.calls;
  std::vector<std::vector<Interval>> in_calls(timeline.threads.size());
  std::vector<StackQuestion> questions;
  for (Index call = 0; call < std::ssize(calls); ++call) {
    const Interval time{calls.start_ns[call], calls.start_ns[call] + calls.duration_ns[call]};
    questions.push_back({time, calls.thread[call], call});
    in_calls[calls.thread[call]].push_back(time);
  }
  for (Index thread = 0; thread < std::ssize(in_calls); ++thread) {
    if (in_calls[thread].empty()) continue;
    std::ranges::sort(in_calls[thread]);
    const Interval extent = python.extent(thread).value_or(in_calls[thread].front());
    Ns from = extent.start;
    for (const Interval call : in_calls[thread]) {
      ask_between_calls({from, call.start}, thread, questions);
      from = std::max(from, call.end);
    }
    ask_between_calls({from, extent.end}, thread, questions);
  }
  std::ranges::stable_sort(questions, {}, &StackQuestion::middle);
  return questions;
}

}  // namespace

void add_kineto_stacks(Timeline& timeline) {
  const auto domain = static_cast<Index>(std::ranges::find(timeline.names, kPythonDomain) - timeline.names.begin());
  if (std::ranges::find(timeline.ranges.domain, domain) == timeline.ranges.domain.end()) return;
  PythonThreads python(timeline, domain);
  HostSamples& samples = timeline.host_samples;
  std::vector<Index> latest(timeline.threads.size(), kNone);
  for (const StackQuestion& question : stack_questions(timeline, python)) {
    const Index stack = python.stack_at(question.thread, question.middle());
    Index& last = latest[question.thread];
    if (question.call != kNone) {
      timeline.calls.stack[question.call] = stack;
    } else if (last != kNone && samples.stack[last] == stack && samples.time(last).end == question.time.start) {
      samples.duration_ns[last] += question.time.length();
    } else if (stack != kNone) {
      last = samples.add({question.time.start, question.time.length(), question.thread, stack});
    }
  }
}

}  // namespace gpuwork
