#include "profiler/stacks/thread_stacks.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "reports/model/timeline.hpp"

namespace gpuwork::stacks {
namespace {

bool this_is_autograd() {
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  return std::string_view(name.data()).starts_with("pt_autograd");
}

bool ends_in_autograd(const std::vector<const Place*>& places) {
  const auto* python = places.empty() ? nullptr : std::get_if<PythonPlace>(places.front());
  return python != nullptr && python->file.find("torch/autograd/") != std::string::npos;
}

/// XLA's threads have no names.
bool is_of_xla(const Place* place) {
  const std::string file = std::filesystem::path(std::get<NativePlace>(*place).binary).filename();
  return file.starts_with("xla_") || file.starts_with("pjrt_") || file.starts_with("libjax_");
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
  // The thread that starts CUDA may leave all calls to workers.
  if (python_) this_thread().state = python_->interpreter.this_thread();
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

StackId ThreadStacks::enter_call(const char* function) {
  Thread& thread = this_thread();
  thread.progress.store((thread.progress.load(std::memory_order_relaxed) + 1) | 1U, std::memory_order_relaxed);
  const StackId stack = stack_of(thread);
  thread.last_function.store(function, std::memory_order_relaxed);
  thread.last_stack.store(stack, std::memory_order_relaxed);
  return stack;
}

void ThreadStacks::write_places() {
  std::optional<PythonStacks> reader;
  if (can_sample_ && !python_->interpreter.shuts_down()) reader.emplace(*python_);
  const std::scoped_lock lock(threads_mutex_);
  for (const auto& thread : threads_) {
    if (thread->ended) continue;
    const char* function = thread->progress % 2 != 0 ? thread->last_function.load() : nullptr;
    Sighting sighting;
    if (function == nullptr && reader && thread->state != 0) reader->look_at(*thread, sighting);
    sink_.write(journal::StuckThread{thread->id,
                                     function != nullptr ? thread->last_stack.load() : sighting.stack,
                                     {function != nullptr ? function : ""}});
  }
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
    const StackId outer = helps ? caller_of_backward(thread, *thread.python) : 0;
    if (const StackId stack = state == 0 ? outer : thread.python->of_this_thread(state, outer)) {
      thread.outermost_frame.store(thread.python->outermost_frame(), std::memory_order_relaxed);
      return stack;
    }
  }
  if (!thread.native) thread.native.emplace(table_);
  const StackId native = thread.native->of_this_thread();
  if (!thread.python || !can_sample_ || thread.state != 0) return native;
  if (!thread.is_xlas) thread.is_xlas = !thread.is_autograd && std::ranges::any_of(table_.places_of(native), is_of_xla);
  const StackId caller = *thread.is_xlas ? only_caller(thread.caller, *thread.python) : 0;
  return caller != 0 ? with_note(caller, kOnAWorker) : native;
}

StackId ThreadStacks::with_note(StackId stack, std::string_view note) {
  const FrameId frame = table_.frame(PythonPlace{.function = std::string(note)});
  return table_.push(stack, {&frame, 1});
}

// Nothing says which of several threads has asked for the work.
StackId ThreadStacks::only_caller(Sighting& caller, PythonStacks& reader) {
  const auto may_ask = [](const auto& other) { return other->state != 0 && !other->ended && !other->is_autograd; };
  const std::scoped_lock lock(threads_mutex_);
  if (std::ranges::count_if(threads_, may_ask) != 1) return 0;
  const auto asker = std::ranges::find_if(threads_, may_ask);
  if (asker == threads_.end()) return 0;  // It has just ended.
  reader.look_at(**asker, caller);
  return caller.stack;
}

StackId ThreadStacks::caller_of_backward(Thread& helper, PythonStacks& reader) {
  Sighting& caller = helper.caller;
  const auto waits = [&](const PythonThread& other) {
    const StackId before = caller.stack;
    reader.look_at(other, caller);
    if (caller.stack != before && !ends_in_autograd(table_.places_of(caller.stack))) caller = {};
    return caller.stack != 0;
  };
  if (caller.stack != 0 && waits(*helper.in_backward)) return caller.stack;
  const std::scoped_lock lock(threads_mutex_);
  for (const auto& other : threads_) {
    if (other->is_autograd || other->ended || other->state == 0 || !waits(*other)) continue;
    helper.in_backward = other;
    break;
  }
  return caller.stack;
}

StackId ThreadStacks::sample_of(Thread& thread, PythonStacks& reader) {
  reader.look_at(thread, thread.sighting);
  const StackId stack = thread.sighting.stack;
  return stack != 0 && python_->interpreter.collects_garbage(thread.state) ? with_note(stack, kGarbageCollection)
                                                                           : stack;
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
