#include "profiler/stacks/thread_stacks.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <system_error>

#include "reports/model/timeline.hpp"

namespace gpuwork::stacks {
namespace {

bool this_is_autograd() {
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  return std::string_view(name.data()).starts_with("pt_autograd");
}

bool is_in_autograd(const Place* innermost) {
  const auto* python = std::get_if<PythonPlace>(innermost);
  return python != nullptr && python->file.find("torch/autograd/") != std::string::npos;
}

}  // namespace

ThreadStacks::ThreadStacks(journal::Sink& sink) : sink_(sink) {
  if (const auto interpreter = Interpreter::find()) {
    python_.reset(new PythonProcess{*interpreter, table_});  // NOLINT(modernize-make-unique): it is an aggregate.
    sampling_reader_.emplace(*python_);
    can_sample_ = CheckedMemory::is_allowed();
    if (!can_sample_) {
      sink.write(
          journal::Warning{{"process_vm_readv is forbidden here, so gaps and PyTorch's backward pass have no lines."}});
    }
  }
  const int error = pthread_key_create(&key_, [](void* thread) { static_cast<Thread*>(thread)->ended = true; });
  if (error != 0) throw std::system_error(error, std::generic_category());
}

ThreadStacks::~ThreadStacks() { pthread_key_delete(key_); }

ThreadStacks::Thread& ThreadStacks::this_thread() {
  if (void* known = pthread_getspecific(key_)) return *static_cast<Thread*>(known);
  const auto thread = std::make_shared<Thread>();
  thread->id = gettid();
  thread->is_main = thread->id == getpid();
  thread->is_autograd = this_is_autograd();
  if (python_) thread->python.emplace(*python_);
  const std::scoped_lock lock(threads_mutex_);
  // A sampler still has to write its last sample.
  if (!can_sample_) std::erase_if(threads_, [](const auto& each) { return each->ended.load(); });
  threads_.push_back(thread);
  pthread_setspecific(key_, thread.get());
  return *thread;
}

StackId ThreadStacks::enter_call() {
  Thread& thread = this_thread();
  thread.progress.store((thread.progress.load(std::memory_order_relaxed) + 1) | 1U, std::memory_order_relaxed);
  return stack_of(thread);
}

void ThreadStacks::leave_call() {
  Thread& thread = this_thread();
  thread.progress.store((thread.progress.load(std::memory_order_relaxed) | 1U) + 1, std::memory_order_relaxed);
}

StackId ThreadStacks::stack_of(Thread& thread) {
  if (thread.python) {
    const Address state = python_->interpreter.this_thread();
    thread.state.store(state, std::memory_order_relaxed);
    const bool helps = thread.is_autograd && can_sample_;
    const StackId outer = helps ? caller_of_backward(thread.caller, thread.caller_is_main, *thread.python) : 0;
    if (const StackId stack = state == 0 ? outer : thread.python->of_this_thread(state, outer)) return stack;
  }
  if (!thread.native) thread.native.emplace(table_);
  return thread.native->of_this_thread();
}

StackId ThreadStacks::caller_of_backward(Sighting& caller, bool& is_main, PythonStacks& reader) {
  const auto waits = [&](Address state) {
    const StackId before = caller.stack;
    reader.look_at(state, is_main, caller);
    if (caller.stack != before && !is_in_autograd(table_.innermost(caller.stack))) caller = {};
    return caller.stack != 0;
  };
  if (caller.stack != 0 && waits(caller.thread)) return caller.stack;
  const std::scoped_lock lock(threads_mutex_);
  for (const auto& other : threads_) {
    is_main = other->is_main;
    if (!other->is_autograd && !other->ended && other->state != 0 && waits(other->state)) break;
  }
  return caller.stack;
}

StackId ThreadStacks::sample_of(Thread& thread, PythonStacks& reader) {
  const Address state = thread.state;
  reader.look_at(state, thread.is_main, thread.sighting);
  const StackId stack = thread.sighting.stack;
  if (stack == 0 || !python_->interpreter.collects_garbage(state)) return stack;
  const FrameId collecting = table_.frame(PythonPlace{.function = std::string(kGarbageCollection)});
  return table_.push(stack, {&collecting, 1});
}

void ThreadStacks::sample() {
  if (!sampling_reader_) return;
  std::unique_lock lock(threads_mutex_);
  const std::vector threads(threads_.begin(), threads_.end());
  lock.unlock();
  const std::int64_t now = journal::now().unix_ns;
  for (const auto& thread : threads) {
    if (thread->ended) {
      if (thread->sampler) thread->sampler->end_stretch();
      const std::scoped_lock removing(threads_mutex_);
      threads_.remove(thread);
    } else if (thread->state != 0 && !thread->is_autograd && !python_->interpreter.shuts_down()) {
      if (!thread->sampler) thread->sampler.emplace(sink_, thread->id);
      thread->sampler->tick(now, thread->progress, [&] { return sample_of(*thread, *sampling_reader_); });
    }
  }
}

void ThreadStacks::end_samples() {
  const std::scoped_lock lock(threads_mutex_);
  for (const auto& thread : threads_) {
    if (thread->sampler) thread->sampler->end_stretch();
    thread->sampler.reset();
  }
}

}  // namespace gpuwork::stacks
