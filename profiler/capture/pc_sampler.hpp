// Has each multiprocessor note, at a fixed period, at which instruction one of its warps is and what it waits for.
#pragma once

#include <cupti_pcsampling.h>

#include <functional>
#include <list>
#include <tuple>
#include <vector>

#include "profiler/capture/loaded_code.hpp"

namespace gpuwork::capture {

/// Whatever goes wrong becomes a warning, and the program runs on without samples.
class PcSampler {
 public:
  PcSampler(const Cupti& cupti, journal::Sink& sink) : cupti_(cupti), sink_(sink), code_(cupti, sink) {}

  void add_module(std::string_view cubin);
  /// For a context that has just been made.
  void start(CUcontext context);
  /// CUPTI refuses to begin tracing concurrent kernels while it samples. This stops, which takes 0.1 s, and starts
  /// again. No thread may launch meanwhile.
  void pause_for(const std::function<void()>& work);
  /// Adds up what CUPTI has decoded, which lags by some tenths of a second. Now and then it writes the sums.
  void collect();
  /// Waits for the last samples, and writes all. Null stands for every context.
  void stop(CUcontext context);

 private:
  /// Room for the samples of so many instructions.
  struct Buffer {
    Buffer(std::size_t most_instructions, std::size_t reason_count);

    std::vector<CUpti_PCSamplingStallReason> stalls;
    std::vector<CUpti_PCSamplingPCData> instructions;
    CUpti_PCSamplingData data{};
  };

  struct Sampled {
    Sampled(CUcontext of, std::map<std::uint32_t, std::string> names);

    CUcontext context;
    std::map<std::uint32_t, std::string> reasons;
    std::vector<std::uint32_t> wanted;
    Buffer cuptis, ours;  ///< CUPTI fills the first when it likes, and moves that to the second when it is asked.
  };

  void enable(CUcontext context);
  void drain(Sampled& sampled);
  void add_up(const Sampled& sampled, const CUpti_PCSamplingData& data);
  void write_sums();
  void warn(const std::string& text);
  void or_warn(const auto& work);

  const Cupti& cupti_;
  journal::Sink& sink_;
  LoadedCode code_;

  std::mutex mutex_;
  std::list<Sampled> contexts_;
  /// By module and function, and then by offset and reason.
  std::map<std::pair<std::uint32_t, std::string>, std::map<std::pair<std::int64_t, std::string>, std::int64_t>> sums_;
  int collections_ = 0;
  bool lost_samples_ = false;
};

}  // namespace gpuwork::capture
