// The journal of a run, as its supervisor sees it.
#pragma once

#include <filesystem>

#include "reports/journal/settings.hpp"
#include "reports/journal/writer.hpp"
#include "reports/model/run.hpp"
#include "reports/summary/summary.hpp"
#include "runner/child.hpp"
#include "runner/cleanup_process.hpp"
#include "runner/probe.hpp"

namespace gpuwork {

/// The supervisor has a file in it too, so a journal alone gives the whole report.
class JournalFolder {
 public:
  /// It lies beside `report`, as REPORT.journal, or among the temporary files if that is empty or no regular file. One
  /// that an earlier run left is never touched. Throws InputError.
  JournalFolder(const std::filesystem::path& report, const Run& context);
  /// Removes the folder, unless it has a repetition for a report that was not saved: then it names it on standard
  /// error. If gpuwork is killed, the same is done after its death.
  ~JournalFolder();
  JournalFolder(const JournalFolder&) = delete;
  JournalFolder& operator=(const JournalFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Has telemetry and health readings written into it until the timing ends, by a process of their own so that they
  /// cost the measured one nothing. Call it while there is a Supervisor.
  void watch_gpus() { watcher_.emplace(std::vector<std::string>{"watch", path_}); }
  /// The same with live counters, which run by the time that it returns. An interval of 0 is the default.
  void watch_gpus_live(Ns interval_ns, Supervisor& supervisor);

  /// Runs a process that writes into this journal, as part of that repetition.
  ChildEnd run(Supervisor& supervisor, ChildSpec spec, const journal::CaptureSettings& settings);
  /// The two halves of `run`, for a caller that waits for the process itself.
  Child start(Supervisor& supervisor, ChildSpec spec, const journal::CaptureSettings& settings);
  void count_time(const ChildEnd& end) { repetition_wall_ns_ += end.wall_ns; }
  /// Notes the repetition that `run` has made since the last call.
  void end_repetition(Index repetition, const ChildEnd& end, Controls controls = {});
  void add(Run document);
  void write(const journal::Record& record);

  /// The run so far, which counts as interrupted.
  [[nodiscard]] Run so_far() const;
  /// Takes the last readings, and gives the run so far.
  Run end_timing();
  /// Ends the readings and the supervisor's file.
  void close();
  /// The same, and reads all.
  Run finish();
  /// Writes the report, if one was asked for, and only then lets go of the folder. Throws InputError.
  void save_report(const Run& run, const Summary& summary, bool keep_folder = false);
  /// For a folder that is itself the result.
  void keep() { saved_ = true; }

 private:
  void leave(bool needed) const;
  void stop_watching();

  const std::filesystem::path report_, path_;
  const CleanupProcess cleanup_;
  const journal::Time start_ = journal::now();
  journal::Writer writer_;
  std::optional<Probe> watcher_;
  std::optional<Ns> repetition_start_ns_;
  Ns repetition_wall_ns_ = 0;
  bool has_repetition_ = false, saved_ = false, live_ = false;
};

}  // namespace gpuwork
