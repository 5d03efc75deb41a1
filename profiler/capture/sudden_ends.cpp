// Each of these may happen in a signal handler, or in a child of vfork. So the thread that ends only posts a semaphore
// and waits, for a limited time, and a thread of ours does the saving.
#include "profiler/capture/sudden_ends.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>

#include "profiler/capture/guard.hpp"
#include "profiler/capture/redirect.hpp"

namespace gpuwork::capture {
namespace {

/// The thread that ends may hold a lock that the saving needs.
constexpr int kPatienceMs = 2000;

enum class Deed : std::uint8_t { none, finish, prepare_for_exec, exec_has_failed };

std::atomic<pid_t> watched_process{0};
std::atomic<Deed> wanted_deed{Deed::none};
sem_t deed_posted;

void serve_deeds(Capture& capture) {
  pthread_setname_np(pthread_self(), "gpuwork");
  while (true) {
    if (sem_wait(&deed_posted) != 0) continue;
    guarded([&] {
      if (wanted_deed == Deed::finish) capture.finish();
      if (wanted_deed == Deed::prepare_for_exec) capture.prepare_for_exec();
      if (wanted_deed == Deed::exec_has_failed) capture.exec_has_failed();
    });
    wanted_deed = Deed::none;
  }
}

void have_done(Deed deed) {
  if (getpid() != watched_process) return;
  const int errno_before = errno;
  bool posted = false;
  for (int waited_ms = 0; waited_ms < kPatienceMs && (!posted || wanted_deed == deed); ++waited_ms) {
    Deed idle = Deed::none;
    if (!posted && wanted_deed.compare_exchange_strong(idle, deed)) posted = sem_post(&deed_posted) == 0;
    constexpr timespec kMillisecond{0, 1'000'000};
    nanosleep(&kMillisecond, nullptr);
  }
  errno = errno_before;
}

[[noreturn]] void exit_after_saving(int status) {
  have_done(Deed::finish);
  _exit(status);
}

template <auto exec, class... Arguments>
int exec_after_saving(Arguments... arguments) {
  have_done(Deed::prepare_for_exec);
  const int result = exec(arguments...);
  have_done(Deed::exec_has_failed);
  return result;
}

using Words = char* const*;

/// For execl, execlp and execle, whose arguments end with a null pointer. It must not allocate.
template <auto exec, bool has_environment>
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): as the functions that it replaces.
int exec_list_after_saving(const char* file, const char* first, ...) {
  va_list list;
  std::size_t count = 1;
  va_start(list, first);
  for (const char* word = first; word != nullptr; word = va_arg(list, const char*)) ++count;
  const Words environment = has_environment ? va_arg(list, Words) : environ;
  va_end(list);
  auto** words = static_cast<char**>(__builtin_alloca(count * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  va_start(list, first);
  for (std::size_t i = 1; i < count; ++i) words[i] = va_arg(list, char*);
  va_end(list);
  return exec_after_saving<exec, const char*, Words, Words>(file, words, environment);
}

/// Python ends so after Ctrl-C, without the exit handlers.
void save_before_own(int signal) {
  struct sigaction action {};
  sigset_t blocked;
  const bool ends = (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) && getpid() != 1 &&
                    sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
  if (ends && pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0 && sigismember(&blocked, signal) == 0)
    have_done(Deed::finish);
}

int kill_after_saving(pid_t process, int signal) {
  if (process == getpid()) save_before_own(signal);
  return kill(process, signal);
}

int raise_after_saving(int signal) {
  save_before_own(signal);
  return std::raise(signal);
}

void terminate_after_saving(int signal) {
  // A later handler that passes the signal on would not have done so to the default action.
  struct sigaction current {};
  if (sigaction(signal, nullptr, &current) != 0 || current.sa_handler != terminate_after_saving) return;
  have_done(Deed::finish);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void watch_sudden_ends(Capture& capture) {
  sem_init(&deed_posted, 0, 0);
  thread_without_signals([&capture] { serve_deeds(capture); }).detach();
  watched_process = getpid();
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  redirect_calls({{"_exit", address(exit_after_saving)},
                  {"_Exit", address(exit_after_saving)},
                  {"kill", address(kill_after_saving)},
                  {"raise", address(raise_after_saving)},
                  {"execv", address(&exec_after_saving<execv, const char*, Words>)},
                  {"execvp", address(&exec_after_saving<execvp, const char*, Words>)},
                  {"execve", address(&exec_after_saving<execve, const char*, Words, Words>)},
                  {"execvpe", address(&exec_after_saving<execvpe, const char*, Words, Words>)},
                  {"fexecve", address(&exec_after_saving<fexecve, int, Words, Words>)},
                  {"execl", address(&exec_list_after_saving<execve, false>)},
                  {"execle", address(&exec_list_after_saving<execve, true>)},
                  {"execlp", address(&exec_list_after_saving<execvpe, false>)}});
  std::at_quick_exit([] { have_done(Deed::finish); });
  // The first process of a container is not ended by the default action.
  struct sigaction action {};
  if (getpid() != 1 && sigaction(SIGTERM, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
    action.sa_handler = terminate_after_saving;
    sigaction(SIGTERM, &action, nullptr);
  }
}

}  // namespace gpuwork::capture
