#include "runner/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/join.hpp"
#include "reports/journal/launcher.hpp"
#include "reports/model/tracer_rates.hpp"
#include "runner/record.hpp"

namespace gpuwork {
namespace {

constexpr std::chrono::seconds kCalibrationPatience{20};

/// A capture with windows enables API calls in another way, so it gets a window that is always open.
journal::CaptureSettings settings_for_loops(const journal::CaptureSettings& recorded) {
  return {.benchmarks_lead = false,
          .api = recorded.api,
          .graphs = recorded.graphs == "sample" ? "node" : recorded.graphs,
          .unified_memory = recorded.unified_memory,
          .opens_unix_ns = recorded.windowed() ? 1 : 0,
          .stacks = recorded.stacks};
}

/// Without the host's name, which is new in each container and differs between the equal nodes of a cluster.
CalibrationKey key_of(const Run& run, const Device& gpu, const CalibrationRequest& request) {
  const Host host = run.hosts.empty() ? Host{} : run.hosts.front();
  std::set<std::string> versions;
  for (const Process& process : run.processes) {
    for (const auto& [library, version] : process.versions) {
      if (library == "cupti") versions.insert(version);
    }
  }
  return fmt::format("gpuwork {}; {}; {}; {}; driver {}; CUPTI {}; {}migrations {}", run.source_version, gpu.name,
                     host.cpu_model, host.os, host.driver_version, join({versions.begin(), versions.end()}, ", "),
                     journal::encode_settings(request.settings), request.with_migrations);
}

std::optional<Calibration> run_calibration(const CalibrationRequest& request, Supervisor& supervisor) {
  const auto interrupted = [&] { return supervisor.stop_signal() != 0; };
  if (interrupted()) return std::nullopt;
  const JournalFolder scratch({}, {});
  const std::string document =
      Probe({"calibrate", request.uuid, capture_library(), scratch.path(), journal::encode_settings(request.settings),
             request.with_migrations ? "on" : "off"})
          .finish(kCalibrationPatience, interrupted);
  if (!document.empty()) return decode_calibration(document);
  if (interrupted()) return std::nullopt;
  return Calibration{.problem = fmt::format("it crashed or took over {} s", kCalibrationPatience.count())};
}

}  // namespace

std::string add_tracer_rates(Run& run, const journal::CaptureSettings& settings, const RateCache& cache,
                             const Calibrator& calibrate) {
  const Timeline& timeline = run.timeline;
  std::vector<bool> has_work(run.devices.size());
  for (const Index stream : timeline.operations.stream) has_work[timeline.streams[stream].device] = true;

  CalibrationRequest request{.settings = settings_for_loops(settings),
                             .with_migrations = count_migrations(timeline) > 0};
  std::map<CalibrationKey, std::optional<Calibration>> known;
  std::string problem;
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    Device& gpu = run.devices[i];
    if (!has_work[i] || gpu.uuid.empty()) continue;
    request.uuid = gpu.uuid;
    const auto [entry, is_new] = known.try_emplace(key_of(run, gpu, request));
    auto& [key, calibration] = *entry;
    if (is_new) calibration = cache.find(key);
    if (is_new && !calibration) {
      calibration = calibrate(request);
      if (calibration) cache.store(key, *calibration);
    }
    if (!calibration) continue;
    gpu.attributes.insert(calibration->rates.begin(), calibration->rates.end());
    if (!calibration->problem.empty()) problem = calibration->problem;
  }
  return problem;
}

bool may_calibrate(const Run& run, int status) {
  constexpr int kKilled = 128;
  const auto place = journal::find_job_place(journal::reported_variables());
  return status <= kKilled && !capture_failed(run) && (!place || place->world_size == 1);
}

std::string calibrate_recording(Run& run, const journal::CaptureSettings& settings, int status,
                                const JournalFolder& journal, Supervisor& supervisor) {
  try {
    std::string problem = add_tracer_rates(run, settings, RateCache::of_user(), [&](const CalibrationRequest& request) {
      return may_calibrate(run, status) ? run_calibration(request, supervisor) : std::nullopt;
    });
    journal::Writer readings(journal.path(), std::string(journal::kReadingsStem));
    for (const Device& gpu : run.devices) {
      for (const auto& [key, value] : gpu.attributes) {
        if (is_tracer_rate(key)) readings.write(journal::GpuFact{{gpu.uuid}, {key}, value});
      }
    }
    readings.flush();
    return problem;
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace gpuwork
