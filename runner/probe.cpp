#include "runner/probe.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "reports/base/error.hpp"
#include "runner/installation.hpp"

namespace gpuwork {

Probe::Probe(std::vector<std::string> arguments) {
  std::string program = cuda_part("bin/gpuwork-probe");
  const auto failure = [&](int error) { return NoGpuError("cannot run " + program + ": " + std::strerror(error)); };
  std::array<int, 2> ends{};
  // A file in memory, so that the probe never waits for a reader.
  output_ = memfd_create("gpuwork-probe", MFD_CLOEXEC);
  if (output_ < 0 || pipe2(ends.data(), O_CLOEXEC) != 0) throw failure(errno);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_, STDOUT_FILENO);
  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  // It inherits a Supervisor's blocked signals, and so outlives Ctrl-C to take its last readings.
  const int error = posix_spawn(&pid_, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (error != 0) {
    close(ends[1]);
    close(output_);
    throw failure(error);
  }
  input_ = ends[1];
}

Probe::~Probe() {
  close(output_);
  if (input_ < 0) return;
  close(input_);
  kill(pid_, SIGKILL);  // Not waited for: a broken GPU can hold it in the driver.
}

bool Probe::has_ended() const {
  siginfo_t end{};
  return waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0;
}

bool Probe::await_output(std::chrono::milliseconds patience, const std::function<bool()>& give_up) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (char first = 0; pread(output_, &first, 1, 0) <= 0; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (has_ended() || std::chrono::steady_clock::now() > deadline || give_up()) return false;
  }
  return true;
}

std::string Probe::finish(std::chrono::milliseconds patience, const std::function<bool()>& give_up) {
  close(std::exchange(input_, -1));
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (waitpid(pid_, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline || (give_up && give_up())) {
      kill(pid_, SIGKILL);
      break;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::string text(std::max<off_t>(lseek(output_, 0, SEEK_END), 0), '\0');
  text.resize(std::max<ssize_t>(pread(output_, text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace gpuwork
