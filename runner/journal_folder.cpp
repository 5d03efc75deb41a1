#include "runner/journal_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "reports/base/error.hpp"
#include "reports/formats/journal.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/journal/file_names.hpp"
#include "reports/journal/launcher.hpp"
#include "reports/journal/read.hpp"
#include "reports/summary/report_writer.hpp"
#include "runner/workers.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

fs::path make_folder(const fs::path& report) {
  const bool beside_report = !report.empty() && report != "-" && !fs::is_other(report);
  const fs::path stem =
      fs::absolute(beside_report ? report : fs::temp_directory_path() / fmt::format("gpuwork-{}", getpid()));
  for (int attempt = 1;; ++attempt) {
    fs::path folder = stem.string() + (attempt == 1 ? "" : fmt::format(".{}", attempt)) + ".journal";
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error && error != std::errc::file_exists) {
      throw InputError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
    }
    if (beside_report) {
      fmt::print(stderr, "gpuwork: {} is from another run; if that has ended, `gpuwork export` recovers it\n",
                 folder.string());
    }
  }
}

}  // namespace

JournalFolder::JournalFolder(const fs::path& report, const Run& context)
    : report_(report),
      path_(make_folder(report)),
      cleanup_([this, mark = worker_mark()] {
        kill_workers(mark);
        leave(true);
      }),
      writer_(path_, std::string(journal::kSupervisorStem)) {
  add(context);
  if (const int error = writer_.flush(); error != 0) {
    fs::remove_all(path_);
    throw InputError(fmt::format("cannot write to {}: {}", path_.string(), std::strerror(error)));
  }
}

JournalFolder::~JournalFolder() {
  watcher_.reset();
  if (!saved_) leave(has_repetition_);
}

void JournalFolder::leave(bool needed) const {
  std::error_code ignored;
  if (!needed || report_.empty()) {
    fs::remove_all(path_, ignored);
  } else if (fs::exists(path_, ignored)) {
    std::fprintf(stderr,
                 "gpuwork: there is no report, but the run is kept: gpuwork export '%s' --format json -o FILE\n",
                 path_.c_str());
  }
}

void JournalFolder::save_report(const Run& run, const Summary& summary, bool keep_folder) {
  if (!report_.empty()) write_report(run, summary, report_);
  saved_ = true;
  if (!keep_folder) leave(false);
}

ChildEnd JournalFolder::run(Supervisor& supervisor, ChildSpec spec, const journal::CaptureSettings& settings) {
  const ChildEnd end = supervisor.wait(start(supervisor, std::move(spec), settings));
  count_time(end);
  return end;
}

Child JournalFolder::start(Supervisor& supervisor, ChildSpec spec, const journal::CaptureSettings& settings) {
  spec.variables[journal::kFolderVariable] = path_;
  spec.variables[journal::kSettingsVariable] = journal::encode_settings(settings);
  if (!repetition_start_ns_) repetition_start_ns_ = journal::now().unix_ns - start_.unix_ns;
  return supervisor.start(spec);
}

void JournalFolder::end_repetition(Index repetition, const ChildEnd& end, Controls controls) {
  Run document{.repetitions = std::vector<Repetition>(repetition)};
  document.repetitions.push_back({std::exchange(repetition_start_ns_, std::nullopt).value_or(0),
                                  std::exchange(repetition_wall_ns_, 0), end.status, std::move(controls)});
  add(std::move(document));
  has_repetition_ = true;
}

void JournalFolder::add(Run document) {
  document.start_unix_ns = start_.unix_ns;
  write(journal::Document{{encode_document(document)}});
}

void JournalFolder::write(const journal::Record& record) {
  writer_.write(record);
  writer_.flush();
}

void JournalFolder::watch_gpus_live(Ns interval_ns, Supervisor& supervisor) {
  watcher_.emplace(std::vector<std::string>{"watch", path_, std::to_string(interval_ns)});
  live_ = watcher_->await_output(std::chrono::seconds(60), [&] { return supervisor.stop_signal() != 0; });
  if (live_) return;
  write(journal::LiveProblem{.text = {watcher_->has_ended()
                                          ? "No live counters: gpuwork-probe died while it started them."
                                          : "No live counters: the driver had not started them after a minute."}});
  watch_gpus();
}

void JournalFolder::stop_watching() {
  if (!watcher_) return;
  // NVML can take seconds to start, and a program that wrote no file has used no GPU.
  if (std::ranges::any_of(journal_files(path_), journal::is_process_file)) {
    const std::string said = watcher_->finish(std::chrono::seconds(10));
    if (live_ && said.find("ended\n") == std::string::npos) {
      write(journal::LiveProblem{.text = {"Live counters ended early: gpuwork-probe died or hung."}, .lost = true});
    }
  }
  watcher_.reset();
}

Run JournalFolder::so_far() const { return read_journal_folder(path_); }

Run JournalFolder::end_timing() {
  stop_watching();
  return so_far();
}

void JournalFolder::close() {
  stop_watching();
  write(journal::FileList{{journal::list_files(journal_files(path_))}});
  write(journal::End{journal::now()});
}

Run JournalFolder::finish() {
  close();
  Run run = read_journal_folder(path_);
  // A rank that never used CUDA is still that rank of its job.
  if (const auto place = journal::find_job_place(journal::reported_variables()); place && run.processes.empty()) {
    run.processes.push_back(
        {.pid = getpid(), .host = run.hosts.empty() ? "" : run.hosts.front().name, .rank = place->rank});
    run.world_size = place->world_size;
    run.job = place->job;
  }
  return run;
}

}  // namespace gpuwork
