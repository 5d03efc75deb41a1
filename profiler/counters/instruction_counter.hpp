// Counts what each instruction does in one launch. CUPTI patches the kernel's code for that, and replays nothing.
#pragma once

#include <cupti_sass_metrics.h>

#include <set>
#include <vector>

#include "profiler/capture/loaded_code.hpp"
#include "profiler/counters/calls.hpp"

namespace gpuwork::counters {

/// The key of `instruction_count` for an instruction that CUPTI has no metric for, or null. `code` starts with it.
const char* fp64_kind(std::string_view code);

/// CUPTI 13.0 takes one configuration in a process. It counts only the first launch unless kernels are traced serially,
/// so they are, and their records are thrown away.
class InstructionCounter {
 public:
  /// Throws CuptiError.
  InstructionCounter(const Cupti& cupti, journal::Sink& sink);

  /// From any thread. It does not call CUPTI, which may hold its own lock while it loads a module.
  void add_module(std::string_view cubin);

  /// These two throw CuptiError, and need an idle context. Between them lies one launch.
  void begin(CUcontext context);
  void write_counts(CUcontext context);
  /// Takes the patches out again, if there are any. Throws CuptiError.
  void end();
  /// For a context that is about to be destroyed. Throws CuptiError.
  void let_go(CUcontext context);

 private:
  /// One of CUPTI's metrics at one instruction.
  struct Count {
    std::int64_t offset = 0;
    std::uint64_t metric = 0, value = 0;
  };
  using CountsByFunction = std::map<std::pair<std::uint32_t, std::string>, std::vector<Count>>;

  void configure(std::uint32_t device);
  CountsByFunction take_counts(CUcontext context);
  void identify_modules();

  const Cupti& cupti_;
  journal::Sink& sink_;
  capture::LoadedCode lines_;
  std::map<std::uint32_t, std::string> modules_;
  std::set<std::uint32_t> configured_;
  std::map<std::uint64_t, const char*> keys_;  ///< Those of `instruction_count`, by CUPTI's ids.
  CUcontext patched_ = nullptr;

  std::mutex mutex_;  // For what the callbacks of other threads touch:
  std::vector<std::string> new_modules_;
  std::set<CUcontext> used_;
};

}  // namespace gpuwork::counters
