// Runs gpuwork-probe beside whatever else runs.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace gpuwork {

class Probe {
 public:
  /// Throws NoGpuError if gpuwork was built without CUDA, or if it cannot be started.
  explicit Probe(std::vector<std::string> arguments);
  ~Probe();
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  /// Whether it prints something before it ends, `patience` runs out or `give_up` says so.
  [[nodiscard]] bool await_output(std::chrono::milliseconds patience, const std::function<bool()>& give_up) const;
  [[nodiscard]] bool has_ended() const;

  /// Ends its input and returns what it has printed. A broken GPU can hang NVML, so it is killed after `patience`,
  /// or as soon as `give_up` says so.
  std::string finish(std::chrono::milliseconds patience, const std::function<bool()>& give_up = {});

 private:
  int input_ = -1, output_ = -1;
  pid_t pid_ = 0;
};

}  // namespace gpuwork
