// gpuwork-probe: asks CUDA and NVML on behalf of `gpuwork`, which links neither.
//
//   describe        prints the GPUs and the versions of driver, toolkit and CUPTI as a run's document
//   watch JOURNAL   writes readings of all GPUs into that journal, until standard input ends
//   watch JOURNAL INTERVAL_NS
//                   the same with live counters, at an interval of 0 the default one; prints a line when they
//                   run, and another when their last samples are written
//   calibrate UUID LIBRARY JOURNAL SETTINGS on|off
//                   prints the tracer's rates, with or without that of migrations, as a run's document
#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "profiler/base/cuda_text.hpp"
#include "profiler/capture/cupti.hpp"
#include "profiler/live/live_watch.hpp"
#include "profiler/machine/gpu.hpp"
#include "profiler/machine/nvml_facts.hpp"
#include "profiler/probe/calibrate.hpp"
#include "reports/base/error.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/journal/writer.hpp"
#include "reports/model/chip.hpp"
#include "reports/model/health.hpp"

namespace gpuwork {
namespace {

/// The labels "cupti" and "gpus" say why either is missing.
Run describe_machine() {
  Run machine{.hosts = {{.driver_version = driver_version()}}, .processes = {{}}, .repetitions = {{}}};
  auto& versions = machine.processes.front().versions;
  versions["toolkit"] = cuda_release(CUDART_VERSION);
  int driver = 0;
  try {
    // Without a driver, CUPTI 13.2 crashes in any call.
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0) {
      versions["cuda_driver"] = cuda_release(driver);
      versions["cupti"] = capture::cupti_version(capture::load_cupti());
    }
  } catch (const capture::CuptiError& error) {
    machine.labels["cupti"] = error.what();
  }
  try {
    for (int ordinal = 0, count = count_gpus(); ordinal < count; ++ordinal) {
      Device& gpu = machine.devices.emplace_back(describe_gpu(ordinal));
      for (const auto& [key, value] : read_gpu_health(gpu.uuid)) gpu.attributes[health::before(key)] = value;
      if (const auto users = count_gpu_processes(gpu.uuid)) gpu.attributes[health::before(health::kProcesses)] = *users;
      correct_attributes(gpu);
    }
  } catch (const NoGpuError& error) {
    machine.labels["gpus"] = error.what();
  }
  return machine;
}

void write_health(journal::Writer& writer, const std::vector<std::string>& uuids,
                  std::string (*key_at)(std::string_view)) {
  for (const std::string& uuid : uuids) {
    for (const auto& [key, value] : read_gpu_health(uuid)) writer.write(journal::GpuFact{{uuid}, {key_at(key)}, value});
  }
}

void write_states(journal::Writer& writer, const std::vector<std::string>& uuids) {
  for (const std::string& uuid : uuids) {
    const Telemetry::Row state = read_gpu_state(uuid);
    writer.write(journal::GpuState{journal::now(),
                                   {uuid},
                                   state.sm_clock_mhz,
                                   state.memory_clock_mhz,
                                   state.power_mw,
                                   state.temperature_c,
                                   state.throttle_reasons});
  }
}

/// An idle link may give up lanes, so one that lacks some is read until it has them all.
class NarrowLinks {
 public:
  void add(const std::string& uuid, const GpuFacts& setup) {
    if (is_narrow(setup)) setups_[uuid] = setup;
  }

  void write_rises(journal::Writer& writer) {
    for (auto& [uuid, best] : setups_) {
      if (!is_narrow(best)) continue;
      for (const auto& [key, value] : read_gpu_link(uuid)) {
        if (value > best[key]) writer.write(journal::GpuFact{{uuid}, {key}, best[key] = value});
      }
    }
  }

 private:
  static bool is_narrow(const GpuFacts& facts) {
    return value_at(facts, attribute::kPcieWidth) < value_at(facts, attribute::kPcieMaxWidth);
  }

  std::map<std::string, GpuFacts> setups_;
};

void tell(const char* line) {
  std::puts(line);
  std::fflush(stdout);
}

void watch_gpus(const char* folder, std::optional<Ns> live_interval_ns) {
  journal::Writer writer(folder, std::string(journal::kReadingsStem));
  const std::vector<std::string> uuids = all_gpu_uuids();
  if (uuids.empty() && !live_interval_ns) return;
  write_health(writer, uuids, health::before);
  NarrowLinks links;
  for (const std::string& uuid : uuids) {
    const GpuFacts setup = read_gpu_setup(uuid);
    for (const auto& [key, value] : setup) writer.write(journal::GpuFact{{uuid}, {key}, value});
    links.add(uuid, setup);
  }
  std::optional<live::Watch> live_counters;
  if (live_interval_ns) {
    write_states(writer, uuids);  // The clocks as they are without sampling.
    live_counters.emplace(writer, *live_interval_ns);
    tell("sampling");
  }
  // The pause grows with a long run, so that a week takes 16,000 readings and not 6 million.
  constexpr int kLeastPauseMs = 100;
  constexpr int kMostPauseMs = 60'000;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  std::int64_t elapsed_ms = 0;
  for (int pause_ms = 0; poll(&input, 1, pause_ms) == 0; elapsed_ms += pause_ms) {
    write_states(writer, uuids);
    links.write_rises(writer);
    writer.flush();
    pause_ms = static_cast<int>(std::clamp<std::int64_t>(elapsed_ms / 1000, kLeastPauseMs, kMostPauseMs));
  }
  if (live_counters) {
    live_counters.reset();
    tell("ended");
  }
  links.write_rises(writer);
  write_health(writer, uuids, health::after);
  writer.flush();
}

/// If gpuwork is killed, our input ends and the last readings follow. But a broken GPU can hold us in the driver.
void limit_life_after_parent() {
  constexpr unsigned kLastSeconds = 10;
  std::signal(SIGRTMIN, [](int) { alarm(kLastSeconds); });
  prctl(PR_SET_PDEATHSIG, SIGRTMIN);
}

}  // namespace
}  // namespace gpuwork

int main(int argc, char** argv) try {
  gpuwork::limit_life_after_parent();
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "describe" && argc == 2) {
    fmt::print("{}", gpuwork::encode_document(gpuwork::describe_machine()));
  } else if (mode == "watch" && (argc == 3 || argc == 4)) {
    gpuwork::watch_gpus(argv[2], argc == 4 ? std::optional<gpuwork::Ns>(std::stoll(argv[3])) : std::nullopt);
  } else if (mode == "calibrate" && argc == 7) {
    const bool with_migrations = std::string_view(argv[6]) == "on";
    fmt::print("{}",
               gpuwork::encode_document(gpuwork::calibrate({argv[2], argv[3], argv[4], argv[5], with_migrations})));
  } else {
    throw gpuwork::InputError("this program is a part of gpuwork; run `gpuwork doctor`");
  }
  return gpuwork::kExitOk;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpuwork-probe: %s\n", error.what());
  return gpuwork::kExitUsage;
}
