// The stacks of a process's launching threads: each thread's own at a call, and samples of those that make none.
#pragma once

#include <pthread.h>

#include <list>
#include <memory>

#include "profiler/stacks/host_sampler.hpp"
#include "profiler/stacks/native_stacks.hpp"
#include "profiler/stacks/python_stacks.hpp"

namespace gpuwork::stacks {

/// Lock order: `threads_mutex_`, the table's, the sink's.
class ThreadStacks {
 public:
  /// Throws UnknownInterpreter.
  explicit ThreadStacks(journal::Sink& sink);
  ~ThreadStacks();
  ThreadStacks(const ThreadStacks&) = delete;
  ThreadStacks& operator=(const ThreadStacks&) = delete;

  StackTable& table() { return table_; }
  /// Only Python's frames can be read while their thread runs.
  [[nodiscard]] bool can_sample() const { return can_sample_; }

  /// Its Python frames if it has any, and else its native ones. A thread that works for Python's, as those of
  /// PyTorch's autograd engine and of XLA do, has that thread's frames outside its own.
  StackId of_this_thread() { return stack_of(this_thread()); }
  /// The same, and the thread is not sampled until it leaves the call.
  /// The name of the function must last.
  StackId enter_call(const char* function = nullptr);
  void leave_call();
  /// Writes a StuckThread for each. Outside a call, only a thread of Python has a stack.
  void write_places();

  /// One thread at a time calls these: the first every HostSampler::kPeriodNs, the second when it stops doing so.
  void sample();
  void end_samples();

 private:
  struct Thread : PythonThread {
    std::int64_t id = 0;
    bool is_autograd = false;
    std::atomic<std::uint64_t> progress{0};  ///< Rises at each entry and exit, and is odd inside a call.
    std::atomic<bool> ended{false};
    std::atomic<const char*> last_function{nullptr};
    std::atomic<StackId> last_stack{0};
    // The thread's own:
    std::optional<NativeStacks> native;
    std::optional<PythonStacks> python;
    Sighting caller;
    std::shared_ptr<const PythonThread> in_backward;
    std::optional<bool> is_xlas;
    // The sampler's:
    std::optional<HostSampler> sampler;
    Sighting sighting;
  };

  Thread& this_thread();
  StackId stack_of(Thread& thread);
  StackId caller_of_backward(Thread& helper, PythonStacks& reader);
  StackId only_caller(Sighting& caller, PythonStacks& reader);
  StackId with_note(StackId stack, std::string_view note);
  StackId sample_of(Thread& thread, PythonStacks& reader);

  journal::Sink& sink_;
  StackTable table_{sink_};
  std::unique_ptr<PythonProcess> python_;
  bool can_sample_ = false;
  std::optional<PythonStacks> sampling_reader_;
  pthread_key_t key_{};  // Not thread_local, which ends before the exit handlers that still call CUDA.
  std::mutex threads_mutex_;
  std::list<std::shared_ptr<Thread>> threads_;
};

}  // namespace gpuwork::stacks
