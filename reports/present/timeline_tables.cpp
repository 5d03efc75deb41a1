#include "reports/present/timeline_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/measure/sampled_graphs.hpp"

namespace gpuwork {
namespace {

/// People see no cell for work that did not occur; programs get the 0.
Cell unless_zero(Cell cell) {
  if (cell.value == 0) cell.text.clear();
  return cell;
}

double share_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

Table named_time_table(const char* title, const char* heading, const std::vector<NamedTime>& totals) {
  using enum ColumnKind;
  Table table{title,
              {{heading, name, "name"},
               {"Count", number, "count"},
               {"Total", number, "total_ns"},
               {"Mean", number, "mean_ns"}}};
  for (const NamedTime& total : totals) {
    table.rows.push_back({{total.name},
                          count_cell(total.count),
                          duration_cell(total.total_ns),
                          duration_cell(total.total_ns / total.count)});
  }
  return table;
}

}  // namespace

std::string device_label(const Run& run, Index device) {
  const Device& own = run.devices[device];
  const bool one_host = std::ranges::all_of(run.devices, [&](const Device& other) { return other.host == own.host; });
  // Ranks that each see one GPU all call it 0.
  const bool id_is_shared = std::ranges::count_if(run.devices, [&](const Device& other) {
                              return other.host == own.host && other.id == own.id;
                            }) > 1;
  const std::string id = id_is_shared && !own.uuid.empty() ? own.uuid.substr(0, 12) : std::to_string(own.id);
  return one_host || own.host.empty() ? id : fmt::format("{}:{}", own.host, id);
}

Table empty_device_table() {
  using enum ColumnKind;
  return {"GPU time",
          {{"GPU", name, "gpu"},
           {.title = "Model", .kind = word, .key = "name", .least = Depth::appendix},
           {"", word, "uuid"},
           {"Kernels", number, "kernel_count"},
           {"Graphs", number, "graph_count"},
           {"Span", number, "span_ns"},
           {.title = "Busy", .key = "busy_ns", .least = Depth::appendix},
           {"Compute", number, "compute_ns"},
           {"Overlap", number, "overlap_ns"},
           {"Transfer", number, "transfer_ns"},
           {"Idle", number, "idle_ns"},
           {"Split", bar, "split", {BarPart::compute, BarPart::overlap, BarPart::transfer, BarPart::idle}}}};
}

void add_device_row(Table& table, const Run& run, Index device, const Totals& totals) {
  const TimeSplit& split = totals.split_ns;
  const std::array parts{split.compute, split.overlap, split.transfer, split.idle};
  table.rows.push_back({{device_label(run, device)},
                        {run.devices[device].name},
                        {run.devices[device].uuid},
                        count_cell(totals.kernel_count),
                        unless_zero(count_cell(totals.graph_count)),
                        duration_cell(totals.span_ns),
                        duration_cell(totals.busy_ns),
                        duration_cell(split.compute),
                        duration_cell(split.overlap),
                        duration_cell(split.transfer),
                        duration_cell(split.idle),
                        bar_cell(table.columns.back(), {parts.begin(), parts.end()})});
}

Table device_table(const Run& run, const Summary& summary) {
  Table table = empty_device_table();
  for (const DeviceSummary& device : summary.devices) add_device_row(table, run, device.device, device);
  return table;
}

Table table_of_kernels(const Run& run, const std::vector<KernelSummary>& kernels) {
  using enum ColumnKind;
  Table table{"Kernels",
              {{"Kernel", kernel, "name"},
               {"Count", number, "count"},
               {"Total", number, "total_ns"},
               {"Share", share, "share"},
               {.title = "Min", .key = "min_ns", .least = Depth::appendix},
               {"Median", number, "median_ns"},
               {"Max", number, "max_ns"}}};
  const bool any_scaled = std::ranges::any_of(kernels, &KernelSummary::scaled);
  std::vector<std::string> notes;
  if (any_scaled) {
    notes.emplace_back(kScaledKernelsNote);
    table.columns.push_back({"", word, "scaled"});
  }
  if (has_unseen_graphs(run.timeline))
    notes.emplace_back("The kernels of graphs that were only traced whole are missing.");
  table.note = join(notes, " ");
  Ns all = 0;
  for (const KernelSummary& row : kernels) all += row.total_ns;
  for (const KernelSummary& row : kernels) {
    table.rows.push_back({{row.name},
                          count_cell(row.count),
                          duration_cell(row.total_ns),
                          percent_cell(share_of(row.total_ns, all)),
                          duration_cell(row.min_ns),
                          duration_cell(row.median_ns),
                          duration_cell(row.max_ns)});
    if (any_scaled) table.rows.back().push_back({row.scaled ? "yes" : "no"});
  }
  return table;
}

Table kernel_table(const Run& run, const Summary& summary) { return table_of_kernels(run, summary.kernels); }

Table copy_table(const Run& run, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Copies and memsets",
              {{"GPU", name, "gpu"},
               {"Kind", word, "kind"},
               {"Count", number, "count"},
               {"Size", number, "bytes"},
               {"Total", number, "total_ns"},
               {"GB/s", number, "gb_per_second"}}};
  for (const DeviceSummary& device : summary.devices) {
    const Cell label{device_label(run, device.device)};
    for (const auto& [kind, total] : device.copies) {
      table.rows.push_back({label,
                            {kind},
                            count_cell(total.count),
                            bytes_cell(total.bytes),
                            duration_cell(total.ns),
                            total.bytes && total.ns > 0 ? number_cell(share_of(*total.bytes, total.ns)) : Cell{}});
    }
    if (device.memset_count > 0) {
      table.rows.push_back({label, {"memset"}, count_cell(device.memset_count), {}, duration_cell(device.memset_ns)});
    }
  }
  return table;
}

Table range_table(const Run& /*run*/, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Ranges, with the work launched inside",
              {{"Range", name, "name"},
               {"Domain", name, "domain"},
               {"Count", number, "count"},
               {"Host", number, "host_ns"},
               {"GPU", number, "gpu_ns"},
               {"Kernels", number, "kernel_count"},
               {"Copies", number, "copy_count"},
               {"Copied", number, "copy_bytes"}}};
  std::vector<RangeSummary> ranges = summary.ranges;
  std::ranges::stable_sort(ranges, std::greater<>(),
                           [](const RangeSummary& r) { return std::pair(r.gpu_ns(), r.host_ns); });
  for (const RangeSummary& range : ranges) {
    table.rows.push_back({{range.name},
                          {range.domain},
                          count_cell(range.count),
                          duration_cell(range.host_ns),
                          unless_zero(duration_cell(range.gpu_ns())),
                          unless_zero(count_cell(range.kernel_count)),
                          unless_zero(count_cell(range.all_copies().count)),
                          unless_zero(bytes_cell(range.all_copies().bytes.value_or(0)))});
  }
  return table;
}

Table call_table(const Run& /*run*/, const Summary& summary) {
  return named_time_table("API calls", "Call", summary.calls);
}

Table failed_call_table(const Run& /*run*/, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Failed API calls", {{"Call", name, "name"}, {"Error", number, "result"}, {"Count", number, "count"}}};
  for (const FailedCalls& calls : summary.failed_calls) {
    table.rows.push_back({{calls.name, Tone::warning}, {std::to_string(calls.result)}, count_cell(calls.count)});
  }
  return table;
}

Table memory_table(const Run& run, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Memory allocated through CUDA",
              {{"Memory", word, "memory"},
               {"GPU", name, "gpu"},
               {"Peak", number, "peak_bytes"},
               {"Allocations", number, "allocations"}}};
  for (const MemoryPeak& peak : summary.memory) {
    table.rows.push_back({{std::string(name_of(peak.memory))},
                          {peak.device == kNone ? "" : device_label(run, peak.device)},
                          bytes_cell(peak.peak_bytes),
                          count_cell(peak.allocations)});
  }
  return table;
}

Table overhead_table(const Run& /*run*/, const Summary& summary) {
  return named_time_table("Host time of CUPTI and the driver", "Activity", summary.overheads);
}

Table thread_table(const Run& /*run*/, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Threads",
              {{"Host", name, "host"},
               {"Process", number, "pid"},
               {"Thread", number, "id"},
               {"Name", name, "name"},
               {"CPU time", number, "cpu_ns"},
               {"API calls", number, "call_count"}}};
  const auto id_cell = [](std::int64_t id) {
    return Cell{.text = std::to_string(id), .value = static_cast<double>(id)};
  };
  for (const ThreadSummary& thread : summary.threads) {
    table.rows.push_back({{thread.host},
                          id_cell(thread.pid),
                          id_cell(thread.id),
                          {thread.name},
                          duration_cell(thread.cpu_ns),
                          count_cell(thread.call_count)});
  }
  return table;
}

}  // namespace gpuwork
