#include "reports/summary/summary_json.hpp"

#include "reports/formats/json/json.hpp"
#include "reports/formats/json/run_json.hpp"

namespace gpuwork {
namespace {

/// A parameter without a name goes under its position.
Json params_by_name(const std::vector<Param>& params) {
  Json json = Json::object();
  for (std::size_t i = 0; i < params.size(); ++i) {
    json[params[i].name.empty() ? std::to_string(i) : params[i].name] = param_value_json(params[i]);
  }
  return json;
}

}  // namespace

GPUWORK_TO_JSON(LiveUse, dram_read_bytes, dram_write_bytes, dram_bytes_per_second, memory_share, tensor_active,
                sm_active, pcie_in_bytes, pcie_out_bytes, sampled_share, estimate)
GPUWORK_TO_JSON(CopyTotal, count, bytes, ns)
GPUWORK_TO_JSON(TimeSplit, compute, transfer, overlap, idle)
GPUWORK_TO_JSON(DeviceSummary, id, name, uuid, host, device, kernel_count, kernel_ns, memset_count, memset_ns,
                graph_count, graph_ns, copies, busy_ns, span_ns, split_ns, live)
GPUWORK_TO_JSON(KernelSummary, name, count, total_ns, min_ns, median_ns, max_ns, counters, live, scaled)

void to_json(Json& json, const RangeSummary& range) {
  const CopyTotal copies = range.all_copies();
  json = json_object({GPUWORK_MEMBERS(range, name, domain, count, host_ns, kernel_count, kernel_ns),
                      {"copy_count", copies.count},
                      {"copy_bytes", copies.bytes.value_or(0)},
                      {"copy_ns", copies.ns},
                      {"memset_count", range.memset_count},
                      {"gpu_ns", range.gpu_ns()},
                      {"live", range.live}});
}

GPUWORK_TO_JSON(MetricSummary, median, min, max, spread, processes, iterations)
GPUWORK_TO_JSON(PhaseSummary, name, in_iteration, metrics)
GPUWORK_TO_JSON(Bandwidth, path, bytes_per_second, limit_bytes_per_second, share_of_limit)
GPUWORK_TO_JSON(NamedTime, name, count, total_ns)
GPUWORK_TO_JSON(FailedCalls, name, result, count)
GPUWORK_TO_JSON(ThreadSummary, host, pid, id, name, cpu_ns, call_count)
GPUWORK_TO_JSON(ClockAgreement, ranks, hosts, error_ns)

void to_json(Json& json, const WorkSummary& part) {
  json =
      json_object({{"name", part.work.name}, {"kind", part.work.kind}, GPUWORK_MEMBERS(part, count, bytes, time_ns)});
}

void to_json(Json& json, const BenchmarkSummary& row) {
  json = json_object(
      {GPUWORK_MEMBERS(row, name, workload),
       {"params", params_by_name(row.params)},
       GPUWORK_MEMBERS(row, verified, error, skipped, device_uuids, cache, tracing, kernel_count, upload_bytes,
                       download_bytes, metrics, phases, work, counters, bandwidth, flops_per_second, transfer_share,
                       sm_clock_mhz, memory_clock_mhz, throttle_reasons, warnings)});
}

void to_json(Json& json, const MemoryPeak& peak) {
  json = json_object(
      {{"memory", peak.memory}, {"device", null_if_none(peak.device)}, GPUWORK_MEMBERS(peak, peak_bytes, allocations)});
}

Json summary_json(const Summary& summary) {
  const std::optional<SteadyState>& steady = summary.explanation.steady;
  return json_object(
      {GPUWORK_MEMBERS(summary, complete, loss, warnings),
       {"samples", summary.repetitions},
       GPUWORK_MEMBERS(summary, wall_ns, clocks, versions, devices, kernels, ranges, benchmarks, qualification,
                       source_lines, memory, calls, failed_calls, overheads, threads, live, stuck, slow_step,
                       whole_job),
       members_of(summary.explanation),
       members_of(summary.collectives),
       {"steady", steady ? json_object({members_of(*steady), {"conditions", summary.steady_conditions}}) : Json()}});
}

}  // namespace gpuwork
