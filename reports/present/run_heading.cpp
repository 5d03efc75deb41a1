// What was run, where and when.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/date.hpp"
#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/present/run_heading.hpp"
#include "reports/present/summary_parts.hpp"

namespace gpuwork {
namespace {

std::string list_known(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, ", ");
}

/// "2026-03-01 11:00 UTC"
std::string utc_minute(std::int64_t unix_ns) {
  const std::string date = format_date(unix_ns);
  return fmt::format("{} {} UTC", date.substr(0, 10), date.substr(11, 5));
}

std::string describe_origin(const Run& run, const Summary& summary) {
  const auto failed =
      std::ranges::find_if(run.repetitions, [](const Repetition& s) { return s.exit_status.value_or(0) != 0; });
  const bool is_recording = summary.benchmarks.empty();
  return list_known(
      {run.source, run.start_unix_ns ? utc_minute(*run.start_unix_ns) : "",
       summary.repetitions > 1 ? counted(summary.repetitions, is_recording ? "run" : "process") : "",
       summary.wall_ns && is_recording
           ? format_duration(static_cast<double>(*summary.wall_ns)) + (summary.repetitions > 1 ? " each" : "")
           : "",
       has_windows(run) || has_cost_limit(run) ? "traced in " + counted(std::ssize(run.timeline.windows), "window")
                                               : "",
       failed == run.repetitions.end() ? "" : fmt::format("exit status {}", failed->exit_status.value_or(0))});
}

std::string describe_gpus(const Run& run) {
  std::map<std::string, int> models;
  for (const Device& device : run.devices) ++models[device.name];
  std::vector<std::string> parts;
  parts.reserve(models.size() + 1);
  for (const auto& [name, count] : models) {
    parts.push_back(count > 1 && !name.empty() ? fmt::format("{} × {}", count, name) : name);
  }
  if (run.devices.size() == 1) parts.push_back(run.devices.front().uuid);
  return list_known(parts);
}

std::string describe_hosts(const Run& run) {
  if (run.hosts.size() != 1) return run.hosts.empty() ? "" : counted(std::ssize(run.hosts), "host");
  const Host& host = run.hosts.front();
  return list_known({host.name, host.cpu_model, host.driver_version.empty() ? "" : "driver " + host.driver_version});
}

std::string describe_clocks(const ClockAgreement& clocks) {
  const std::string ranks = counted(clocks.ranks, "rank");
  if (clocks.hosts == 0) return ranks + "; their hosts are not named, so their clocks may disagree by any amount";
  if (clocks.hosts == 1) return ranks + " on one host, and so on one clock";
  if (!clocks.error_ns) return fmt::format("{} on {} hosts whose clocks are not known to agree", ranks, clocks.hosts);
  return fmt::format("{} on {} hosts whose clocks agree within {}", ranks, clocks.hosts,
                     format_duration(static_cast<double>(*clocks.error_ns)));
}

std::vector<Fact> run_facts(const Run& run, const Summary& summary) {
  std::vector<std::string> versions, labels, filters;
  for (const auto& [key, value] : settings_of(summary.options)) {
    if (key.starts_with("filter.")) filters.push_back(fmt::format("{} {}", key.substr(key.find('.') + 1), value));
  }
  for (const auto& [name, loaded] : summary.versions) versions.push_back(name + " " + join(loaded, " and "));
  for (const auto& [key, value] : run.labels) labels.push_back(fmt::format("{}={}", key, value));
  return {
      {"Run", describe_origin(run, summary)},
      {"Command", join(run.command, " ")},
      {"GPU", describe_gpus(run)},
      {"Host", describe_hosts(run)},
      {"Ranks", summary.clocks ? describe_clocks(*summary.clocks) : ""},
      {"Versions", list_known(versions)},
      {"Commit", run.commit ? run.commit->id.substr(0, 12) + (run.commit->dirty ? " with changes" : "") : ""},
      {"Labels", list_known(labels)},
      {"Only", join(filters, "; ")},
  };
}

std::string run_title(const Run& run) {
  if (!run.benchmarks.empty()) return counted(std::ssize(run.benchmarks), "benchmark");
  const auto named = std::ranges::find_if(run.processes, [](const Process& one) { return !one.program.empty(); });
  if (named != run.processes.end()) return named->program;
  if (run.source == "kineto") return "PyTorch trace";
  return run.source == "nsys" ? "Nsight Systems trace" : "Recorded program";
}

std::string on_gpu_models(const Run& run) {
  std::set<std::string> models;
  for (const Device& device : run.devices) models.insert(device.name);
  if (run.devices.empty() || (run.devices.size() == 1 && models.contains(""))) return "";
  if (models.size() > 1 || models.contains("")) return " on " + counted(std::ssize(run.devices), "GPU");
  return " on " + (run.devices.size() > 1 ? std::to_string(run.devices.size()) + " × " : "") + *models.begin();
}

}  // namespace

std::string describe_loss(const std::map<std::string, std::int64_t>& loss) {
  std::vector<std::string> causes;
  for (const auto& [cause, count] : loss) {
    causes.push_back(fmt::format("{}: {}", cause, format_count(count)));
    std::ranges::replace(causes.back(), '_', ' ');
  }
  return fmt::format("The run is incomplete, so its totals may be too low ({}).", join(causes, ", "));
}

void add_run_heading(Document& document, const Run& run, const Summary& summary) {
  const std::vector<Fact> facts = run_facts(run, summary);
  std::vector<std::string> origin;
  for (const auto& [label, text] : facts) {
    if (text.empty() || (label != "Run" && label != "Command" && label != "Commit")) continue;
    origin.push_back(elide(terminal_text(text), 120));
  }
  document.title = run_title(run) + on_gpu_models(run);
  document.subtitle = join(origin, " · ");
  document.add(Topic::machine, Facts{"Measurement", facts});
  Prose warnings{.also_warned = true};
  for (const std::string& warning : summary.warnings) warnings.sentences.push_back({warning, Tone::warning});
  document.add(Topic::verdict, std::move(warnings));
  if (!summary.complete) document.add(Topic::verdict, Prose{{{describe_loss(summary.loss), Tone::bad}}});
}

}  // namespace gpuwork
