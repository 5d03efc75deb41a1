#include "profiler/machine/numa.hpp"

#include <fmt/core.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

namespace gpuwork {
namespace {

constexpr std::int64_t kBitsPerWord = 8 * sizeof(unsigned long);

}  // namespace

NumaBinding::Placement NumaBinding::Placement::current() {
  Placement now;
  sched_getaffinity(0, sizeof now.cpus, &now.cpus);
  syscall(SYS_get_mempolicy, &now.policy, now.nodes.data(), 8 * sizeof now.nodes, nullptr, 0);
  return now;
}

void NumaBinding::Placement::apply() const {
  sched_setaffinity(0, sizeof cpus, &cpus);
  syscall(SYS_set_mempolicy, policy, nodes.data(), 8 * sizeof nodes);
}

NumaBinding::NumaBinding(std::optional<std::int64_t> node) {
  static const Placement original = Placement::current();
  if (!node || *node < 0 || *node >= kBitsPerWord * std::ssize(original.nodes)) return;
  Placement near = original;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    std::error_code ignored;
    if (CPU_ISSET(cpu, &near.cpus) &&
        !std::filesystem::exists(fmt::format("/sys/devices/system/node/node{}/cpu{}", *node, cpu), ignored)) {
      CPU_CLR(cpu, &near.cpus);
    }
  }
  if (CPU_COUNT(&near.cpus) == 0) near.cpus = original.cpus;
  if (original.policy == MPOL_DEFAULT) {
    // Preferred, not bound: a full node must not end the run.
    near.policy = MPOL_PREFERRED;
    near.nodes.at(*node / kBitsPerWord) = 1UL << (*node % kBitsPerWord);
  }
  before_ = Placement::current();
  near.apply();
}

NumaBinding::~NumaBinding() {
  if (before_) before_->apply();
}

}  // namespace gpuwork
