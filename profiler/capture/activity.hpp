// Turns CUPTI's activity records into journal records.
#pragma once

#include <atomic>
#include <span>

#include "profiler/capture/api_names.hpp"
#include "profiler/capture/device_launches.hpp"
#include "profiler/capture/mixed_graphs.hpp"
#include "profiler/capture/polls.hpp"
#include "reports/journal/settings.hpp"

namespace gpuwork::capture {

class ActivityDecoder {
 public:
  ActivityDecoder(const Cupti& cupti, journal::Sink& sink, const journal::CaptureSettings& settings = {});

  /// Call it before the first `decode`.
  void take_stacks_of_nodes(std::function<std::int64_t(std::uint64_t node)> from) { stack_of_node_ = std::move(from); }
  void add_module(std::string_view cubin) { device_launches_.add_module(cubin); }

  /// Any thread may call it. Records without valid times become a Loss; but where hangs are watched for,
  /// unfinished work gets the start 0 and the duration kNone. It frees what CUPTI leaves to its caller.
  void decode(std::span<std::uint8_t> buffer);

  [[nodiscard]] const ApiNames& runtime_api() const { return runtime_api_; }
  [[nodiscard]] const ApiNames& driver_api() const { return driver_api_; }
  /// How many device records have arrived, repeated ones included.
  [[nodiscard]] std::int64_t device_records() const { return device_records_; }

 private:
  void decode_record(const CUpti_Activity& record);
  bool has_valid_times(std::uint64_t start, std::uint64_t end, std::uint32_t launch = 0);
  bool keeps_work(const auto& work);
  void add_kernel(const CUpti_ActivityKernel9& kernel);
  void add_node(const auto& work);
  void add_call(const CUpti_ActivityAPI& call);
  void add_migration(const CUpti_ActivityUnifiedMemoryCounter3& counter);
  void add_overhead(const CUpti_ActivityOverhead3& overhead);
  void add_device(const CUpti_ActivityDevice5& device);

  const Cupti& cupti_;
  journal::Sink& sink_;
  ApiNames runtime_api_, driver_api_;
  const bool keeps_queries_, has_windows_, keeps_unfinished_;
  std::function<std::int64_t(std::uint64_t)> stack_of_node_;
  Polls polls_;
  std::optional<MixedGraphs> mixed_graphs_;
  DeviceLaunches device_launches_;
  std::atomic<std::int64_t> device_records_{0};
  std::atomic<std::uint64_t> described_devices_{0};  // A bit for each id.
};

}  // namespace gpuwork::capture
