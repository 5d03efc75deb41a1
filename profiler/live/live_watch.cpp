#include "profiler/live/live_watch.hpp"

#include <fmt/core.h>

#include "profiler/counters/driver.hpp"
#include "profiler/machine/nvml_facts.hpp"
#include "reports/base/lists.hpp"

namespace gpuwork::live {
namespace {

/// Longer with many GPUs, so that together they take no more of the CPU than two.
Ns default_interval_ns(std::size_t gpus) { return 125'000 * std::max<Ns>(static_cast<Ns>(gpus), 2); }

}  // namespace

Watch::Watch(journal::Writer& writer, Ns interval_ns) : writer_(writer) {
  try {
    start(interval_ns);
  } catch (const std::exception& error) {
    refuse("", error);
  }
  writer_.flush();
  for (GpuSampler& sampler : samplers_) threads_.emplace_back([this, &sampler] { keep_collecting(sampler); });
}

Watch::~Watch() {
  {
    const std::scoped_lock lock(mutex_);
    ending_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Watch::start(Ns interval_ns) {
  // First, because without a driver some versions of CUPTI crash in any call.
  const std::vector<std::string> uuids = counters::visible_gpu_uuids();
  cupti_ = capture::load_cupti();
  const std::vector<std::optional<std::int64_t>> users = transformed(uuids, count_gpu_processes);
  GPUWORK_PROFILE(cupti_, cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr);
  if (interval_ns == 0) interval_ns = default_interval_ns(uuids.size());
  for (std::size_t ordinal = 0; ordinal < uuids.size(); ++ordinal) {
    try {
      samplers_.emplace_back(cupti_, ordinal, uuids[ordinal], interval_ns, writer_);
    } catch (const std::exception& error) {
      refuse(uuids[ordinal], error);
      continue;
    }
    if (users[ordinal].value_or(0) == 0) continue;
    writer_.write(journal::LiveProblem{
        {uuids[ordinal]},
        {"Another process was using the GPU when the run began. Live counters are of the whole GPU, so they include "
         "any work that it did."}});
  }
}

void Watch::refuse(const std::string& uuid, const std::exception& error) {
  writer_.write(journal::LiveProblem{{uuid}, {fmt::format("No live counters: {}.", error.what())}});
}

void Watch::keep_collecting(GpuSampler& sampler) {
  constexpr std::chrono::milliseconds kPeriod(100);
  auto began = std::chrono::steady_clock::now();
  for (bool last = false; !last;) {
    {
      std::unique_lock lock(mutex_);
      last = wake_.wait_until(lock, began + kPeriod, [this] { return ending_; });
    }
    began = std::chrono::steady_clock::now();
    if (!sampler.collect()) last = true;
    writer_.flush();
  }
}

}  // namespace gpuwork::live
