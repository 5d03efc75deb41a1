// Keeps a thread and its new memory on one NUMA node.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>
#include <optional>

namespace gpuwork {

/// Binds the calling thread until the end of the scope; threads that it starts meanwhile stay bound. It stays within
/// the CPUs that the process started with, and leaves a memory policy alone that the process started with (numactl).
/// Without a node, or where the kernel refuses, it does nothing.
class NumaBinding {
 public:
  explicit NumaBinding(std::optional<std::int64_t> node);
  ~NumaBinding();
  NumaBinding(const NumaBinding&) = delete;
  NumaBinding& operator=(const NumaBinding&) = delete;

 private:
  struct Placement {
    cpu_set_t cpus{};
    int policy = 0;
    std::array<unsigned long, 16> nodes{};

    static Placement current();
    void apply() const;
  };
  std::optional<Placement> before_;
};

}  // namespace gpuwork
