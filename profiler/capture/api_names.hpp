// The names of CUDA's API functions, and which of them `--api launch` records.
#pragma once

#include <bitset>
#include <functional>
#include <string>
#include <vector>

#include "profiler/capture/cupti.hpp"

namespace gpuwork::capture {

/// One API, as the loaded CUPTI knows it, which may be newer than the headers.
class ApiNames {
 public:
  static constexpr CUpti_CallbackId kIdLimit = 2048;  ///< CUDA 13.0 uses about 850.
  using Set = std::bitset<kIdLimit>;

  ApiNames(const Cupti& cupti, CUpti_CallbackDomain domain);

  /// "cudaLaunchKernel" for cudaLaunchKernel_ptsz_v7000; empty for an unknown id.
  [[nodiscard]] std::string_view name(CUpti_CallbackId id) const;
  /// Whether stream 0 means the thread's own default stream in that call.
  [[nodiscard]] bool per_thread_stream(CUpti_CallbackId id) const { return entries_.at(id).per_thread_stream; }

  using Choice = std::function<bool(std::string_view)>;
  /// The ids of the functions whose names `accepts`.
  [[nodiscard]] std::vector<CUpti_CallbackId> select(const Choice& accepts) const;
  /// The same, for code that runs in every call and so should compare no names.
  [[nodiscard]] Set set_of(const Choice& accepts) const;

 private:
  struct Entry {
    std::string name;
    bool per_thread_stream = false;
  };
  std::vector<Entry> entries_;
};

bool is_query_call(std::string_view name);

/// Launches, copies, waits, event records, allocations and loads: the calls that start, order or block GPU work.
bool is_launch_call(std::string_view name);

}  // namespace gpuwork::capture
