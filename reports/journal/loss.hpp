// The ways in which a capture or a trace can lose data: its keys in Run::loss.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace gpuwork::loss {

inline constexpr const char* kCaptureFailed = "capture_failed";          ///< CUPTI could not start or enable a kind.
inline constexpr const char* kTakenOver = "taken_over";                  ///< Another CUPTI client got the records.
inline constexpr const char* kCuptiErrors = "cupti_errors";              ///< CUPTI reported an error of its own.
inline constexpr const char* kDroppedByCupti = "dropped_by_cupti";       ///< It had no buffer for them.
inline constexpr const char* kDroppedByWriter = "dropped_by_writer";     ///< The disk did not keep up.
inline constexpr const char* kDroppedRanges = "dropped_ranges";          ///< Too many were open at once.
inline constexpr const char* kUnfinishedRecords = "unfinished_records";  ///< No end time when capture stopped.
inline constexpr const char* kStuckWork = "stuck_work";        ///< It has not ended, so the timeline lacks it.
inline constexpr const char* kOlderWork = "older_work";        ///< For a gate: `watch` has not kept all of the job.
inline constexpr const char* kInvalidTimes = "invalid_times";  ///< No start, or an end before the start.
inline constexpr const char* kUnreadableBuffers = "unreadable_buffers";
inline constexpr const char* kUnlinkedOperations = "unlinked_operations";    ///< In a benchmark, with no launch record.
inline constexpr const char* kClockSteps = "clock_steps";                    ///< The wall clock jumped during the run.
inline constexpr const char* kUnfinishedProcesses = "unfinished_processes";  ///< Their files have no end block.
inline constexpr const char* kWriteFailures = "write_failures";
inline constexpr const char* kDamagedBlocks = "damaged_blocks";
inline constexpr const char* kRecorderFaults = "recorder_faults";  ///< The recorder ran out of memory or the like.
inline constexpr const char* kInterrupted = "interrupted";         ///< Not all processes or repeats were run.
inline constexpr const char* kMissingFiles = "missing_files";      ///< A journal had them when its run ended.
inline constexpr const char* kDeviceLaunches = "device_launches";  ///< Kernels ran that can launch others.
inline constexpr const char* kLiveSamples = "live_samples";        ///< Live counters overflowed or ended early.

// Only in other tools' traces.
inline constexpr const char* kDroppedByTracer = "dropped_by_tracer";  ///< The trace itself says so.
inline constexpr const char* kLaunchesWithoutKernels = "launches_without_kernels";
inline constexpr const char* kUnreadTables = "unread_tables";  ///< They are views, which are never run.

/// With these, a stretch without work need not have been idle.
inline constexpr std::array kHoles{kDroppedByCupti, kDroppedByWriter, kWriteFailures, kDamagedBlocks, kMissingFiles};

inline bool has_holes(const std::map<std::string, std::int64_t>& loss) {
  return std::ranges::any_of(kHoles, [&](const char* cause) { return loss.contains(cause); });
}

}  // namespace gpuwork::loss
