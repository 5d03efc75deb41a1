// The totals of a timeline as tables.
#pragma once

#include "reports/present/table.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

/// "0", or "node1:0" where a run has GPUs on several hosts.
std::string device_label(const Run& run, Index device);

inline constexpr const char* kScaledKernelsNote =
    "Counts and totals inside graphs are scaled up from the replays that were traced by node.";

/// The parts that the whole run's tables share with the steady state's.
Table empty_device_table();
void add_device_row(Table& table, const Run& run, Index device, const Totals& totals);
Table table_of_kernels(const Run& run, const std::vector<KernelSummary>& kernels);

Table device_table(const Run& run, const Summary& summary);
Table kernel_table(const Run& run, const Summary& summary);
Table copy_table(const Run& run, const Summary& summary);
Table range_table(const Run& run, const Summary& summary);
Table call_table(const Run& run, const Summary& summary);
Table failed_call_table(const Run& run, const Summary& summary);
Table memory_table(const Run& run, const Summary& summary);
Table overhead_table(const Run& run, const Summary& summary);
Table thread_table(const Run& run, const Summary& summary);

}  // namespace gpuwork
