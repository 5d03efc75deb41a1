// The hardware counters that `--counters` collects by default, under CUPTI's and Nsight Compute's names.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "reports/model/tensor_operations.hpp"

namespace gpuwork::counter {

inline constexpr const char* kTime = "gpu__time_duration.sum";
inline constexpr const char* kBytes = "dram__bytes.sum";
inline constexpr const char* kBytesRead = "dram__bytes_read.sum";
inline constexpr const char* kBytesWritten = "dram__bytes_write.sum";
inline constexpr const char* kBytesPerSecond = "dram__bytes.sum.per_second";
inline constexpr const char* kMemoryPercent = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kL2Percent = "lts__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kSmPercent = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
/// Shared memory is a part of L1, and this includes it.
inline constexpr const char* kL1Percent = "l1tex__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kSharedPercent =
    "l1tex__data_pipe_lsu_wavefronts_mem_shared.avg.pct_of_peak_sustained_elapsed";
/// Of the busiest slice of L2, since all atomics on one address go to one slice.
inline constexpr const char* kAtomicPercent = "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed";
inline constexpr const char* kMeanAtomicPercent = "lts__d_atomic_input_cycles_active.avg.pct_of_peak_sustained_elapsed";
/// What the multiprocessors ask of L2.
inline constexpr const char* kL2Sectors = "lts__t_sectors_srcunit_tex.sum";
inline constexpr const char* kIssuePercent = "sm__issue_active.avg.pct_of_peak_sustained_elapsed";
/// The pipe of special functions and conversions, and the instructions of warps in it.
inline constexpr const char* kXuPercent = "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kXuInstructions = "sm__inst_executed_pipe_xu.sum";
/// The pipe of FP32, which also multiplies integers.
inline constexpr const char* kFmaPercent = "sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kFp64Percent = "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kTensorPercent = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* kBankConflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
inline constexpr const char* kLocalSectorsRead = "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum";
inline constexpr const char* kLocalSectorsWritten = "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum";
inline constexpr int kSectorBytes = 32;
inline constexpr const char* kL1HitPercent = "l1tex__t_sector_hit_rate.pct";
inline constexpr const char* kL2HitPercent = "lts__t_sector_hit_rate.pct";
inline constexpr const char* kOccupancyPercent = "sm__warps_active.avg.pct_of_peak_sustained_active";

/// The shares of their time in which warps wait for a result of their own: from memory, from shared memory or a special
/// function, and from arithmetic. More warps hide these waits.
inline constexpr std::array kLatencyPercents{"smsp__warp_issue_stalled_long_scoreboard_per_warp_active.pct",
                                             "smsp__warp_issue_stalled_short_scoreboard_per_warp_active.pct",
                                             "smsp__warp_issue_stalled_wait_per_warp_active.pct"};

/// Instructions, counted for each thread.
struct Arithmetic {
  const char *add, *multiply, *fused;
};
inline constexpr Arithmetic kFp32{"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum",
                                  "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum",
                                  "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"};
/// On two numbers at once. Only some chips, such as B200's, have them, and count them apart.
inline constexpr Arithmetic kFp32Pairs{"smsp__sass_thread_inst_executed_op_fadd2_pred_on.sum",
                                       "smsp__sass_thread_inst_executed_op_fmul2_pred_on.sum",
                                       "smsp__sass_thread_inst_executed_op_ffma2_pred_on.sum"};
inline constexpr Arithmetic kFp64{"smsp__sass_thread_inst_executed_op_dadd_pred_on.sum",
                                  "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum",
                                  "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum"};

/// They take one pass, and so can be read without a replay.
inline constexpr std::array kMemory{kBytes, kBytesRead, kBytesWritten, kBytesPerSecond, kMemoryPercent};

inline constexpr std::array kDefaults{kTime,
                                      kBytesPerSecond,
                                      kBytes,
                                      kBytesRead,
                                      kBytesWritten,
                                      kMemoryPercent,
                                      kL2Percent,
                                      kSmPercent,
                                      kL1HitPercent,
                                      kL2HitPercent,
                                      kOccupancyPercent,
                                      kFp32.add,
                                      kFp32.multiply,
                                      kFp32.fused,
                                      kFp64.add,
                                      kFp64.multiply,
                                      kFp64.fused,
                                      kL1Percent,
                                      kSharedPercent,
                                      kAtomicPercent,
                                      kMeanAtomicPercent,
                                      kL2Sectors,
                                      kIssuePercent,
                                      kXuPercent,
                                      kXuInstructions,
                                      kFmaPercent,
                                      kFp64Percent,
                                      kTensorPercent,
                                      kBankConflicts,
                                      kLocalSectorsRead,
                                      kLocalSectorsWritten,
                                      kLatencyPercents[0],
                                      kLatencyPercents[1],
                                      kLatencyPercents[2]};

/// Whether some chip has it counted without being asked.
inline bool is_default(std::string_view name) {
  return std::ranges::count(kDefaults, name) > 0 ||
         std::ranges::count(tensor::kOperations, name, &tensor::Operations::name) > 0 || name == kFp32Pairs.add ||
         name == kFp32Pairs.multiply || name == kFp32Pairs.fused;
}

}  // namespace gpuwork::counter
