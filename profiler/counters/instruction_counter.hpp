// Counts what each instruction does in one launch. CUPTI patches the kernel's code for that, and replays nothing.
#pragma once

#include <cupti_sass_metrics.h>

#include <functional>
#include <memory>
#include <vector>

#include "profiler/capture/loaded_code.hpp"
#include "profiler/counters/calls.hpp"

namespace gpuwork::counters {

/// The key of `instruction_count` for an instruction that CUPTI has no metric for, or null. `code` starts with it.
const char* fp64_kind(std::string_view code);

class InstructionCounter {
 public:
  InstructionCounter(const Cupti& cupti, journal::Sink& sink) : cupti_(cupti), sink_(sink), lines_(cupti, sink) {}

  /// From any thread. These three throw CuptiError.
  void add_module(std::string_view cubin);
  /// The context must be idle.
  void begin(CUcontext context);
  /// After one launch has ended.
  void write_counts();
  /// Later launches run unpatched.
  void end();

 private:
  const std::map<std::uint64_t, const char*>& metrics_of(std::uint32_t device);
  std::string_view code_of(std::uint32_t module, std::string_view function);

  const Cupti& cupti_;
  journal::Sink& sink_;
  capture::LoadedCode lines_;
  std::mutex modules_mutex_;
  std::map<std::uint32_t, std::string> modules_;
  /// For each device, the keys of `instruction_count` by CUPTI's ids.
  std::map<std::uint32_t, std::map<std::uint64_t, const char*>> metrics_;

  CUcontext context_ = nullptr;
  std::uint32_t device_ = 0;
  bool configured_ = false, enabled_ = false;
};

}  // namespace gpuwork::counters
