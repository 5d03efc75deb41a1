#include "reports/formats/json/run_json.hpp"

#include <charconv>

#include "reports/formats/json/read_json.hpp"

namespace gpuwork {

GPUWORK_TO_AND_FROM_JSON(Host, name, os, cpu_model, cpu_count, memory_bytes, driver_version, clock_error_ns)
GPUWORK_TO_AND_FROM_JSON(Device, id, name, uuid, host, pci_address, compute_capability, attributes)
GPUWORK_TO_AND_FROM_JSON(Repetition, start_ns, wall_ns, exit_status, controls)
GPUWORK_TO_AND_FROM_JSON(Commit, id, date, dirty)

void to_json(Json& json, const LaunchShape& shape) {
  json = json_object({GPUWORK_MEMBERS(shape, grid, block, registers, shared_bytes, local_bytes)});
  if (shape.cluster) json["cluster"] = *shape.cluster;
}

void from_json(const Json& json, LaunchShape& shape) {
  GPUWORK_READ_MEMBERS(json, shape, grid, block, registers, shared_bytes, local_bytes, cluster);
}

GPUWORK_TO_AND_FROM_JSON(Frame, file, line, function, library, whole_function)
GPUWORK_TO_AND_FROM_JSON(HangThread, id, name, call, frames)
GPUWORK_TO_AND_FROM_JSON(Hang, process, kind, name, in_graph, device, stream, since_ns, seen_ns, noticed_ns, ended_ns,
                         waits_for_stream, behind, next, frames, threads)
GPUWORK_TO_AND_FROM_JSON(KernelSum, count, total_ns, scaled)
GPUWORK_TO_AND_FROM_JSON(JobTotals, rank, watched_ns, kernel_count, graph_count, copy_count, copy_bytes, compute_ns,
                         overlap_ns, transfer_ns, idle_ns, transfer_cost_ns, step_count, step_ns, slow_step_count,
                         stuck_count, kernels, loss)
GPUWORK_FROM_JSON(Instruction, offset, place, values)

void to_json(Json& json, const Instruction& instruction) {
  json = json_object(
      {{"offset", instruction.offset}, {"place", null_if_none(instruction.place)}, {"values", instruction.values}});
}

GPUWORK_TO_AND_FROM_JSON(CodeProfile, function, module, places, instructions)

void to_json(Json& json, const KernelCounters& counters) {
  json = json_object({GPUWORK_MEMBERS(counters, kernel, benchmark, launches, values)});
  if (counters.shape) json["shape"] = *counters.shape;
  if (counters.variant != 0) json["variant"] = counters.variant;
  if (!counters.code.empty()) json["code"] = counters.code;
}

void from_json(const Json& json, KernelCounters& counters) {
  GPUWORK_READ_MEMBERS(json, counters, kernel, benchmark, launches, values, shape, variant, code);
}

GPUWORK_TO_AND_FROM_JSON(WorkTotal, work, count, bytes, time_ns)
GPUWORK_TO_AND_FROM_JSON(Phase, name, in_iteration, metrics)

GPUWORK_TO_JSON(Series, count, median, trimmed_mean, min, p25, p75, max, values)

void from_json(const Json& json, Series& series) {
  require_member(json, "median");
  GPUWORK_READ_MEMBERS(json, series, count, median, trimmed_mean, min, p25, p75, max, values);
}

void to_json(Json& json, const Process& process) {
  json = json_object({GPUWORK_MEMBERS(process, pid, host, program, rank),
                      {"sample", process.repetition},
                      GPUWORK_MEMBERS(process, versions, environment)});
}

void from_json(const Json& json, Process& process) {
  GPUWORK_READ_MEMBERS(json, process, pid, host, program, rank, versions, environment);
  read_member(json, "sample", process.repetition);
}

void to_json(Json& json, const Work& work) {
  json = json_object({GPUWORK_MEMBERS(work, kind, name, shape, copy, source, destination),
                      {"source_device", null_if_none(work.source_device)},
                      {"destination_device", null_if_none(work.destination_device)},
                      GPUWORK_MEMBERS(work, copies, in_graph)});
  if (work.sampled_graph != 0) json["sampled_graph"] = work.sampled_graph;
}

void from_json(const Json& json, Work& work) {
  require_member(json, "kind");
  GPUWORK_READ_MEMBERS(json, work, kind, name, shape, copy, source, destination, source_device, destination_device,
                       copies, in_graph, sampled_graph);
}

void to_json(Json& json, const BenchmarkRepetition& repetition) {
  json = json_object({{"sample", repetition.repetition},
                      GPUWORK_MEMBERS(repetition, start_ns, stop_reason, metrics, work, phases, controls, counters,
                                      sm_clock_mhz, memory_clock_mhz, throttle_reasons)});
}

void from_json(const Json& json, BenchmarkRepetition& repetition) {
  read_member(json, "sample", repetition.repetition);
  GPUWORK_READ_MEMBERS(json, repetition, start_ns, stop_reason, metrics, work, phases, controls, counters, sm_clock_mhz,
                       memory_clock_mhz, throttle_reasons);
}

Json param_value_json(const Param& param) {
  return std::visit([](const auto& value) { return Json(value); }, param.value);
}

void to_json(Json& json, const Param& param) {
  json = json_object({{"name", param.name}, {"value", param_value_json(param)}});
}

void from_json(const Json& json, Param& param) {
  read_member(json, "name", param.name);
  if (const Json* value = find_member(json, "value"); value != nullptr && value->is_string()) {
    param.value = value->get<std::string>();
  } else {
    read_member(json, "value", param.value.emplace<std::int64_t>());
  }
}

void to_json(Json& json, const Benchmark& row) {
  json =
      json_object({GPUWORK_MEMBERS(row, name, workload, params, devices, cache, tracing, bytes, flops, verified, error),
                   {"samples", row.repetitions}});
}

void from_json(const Json& json, Benchmark& row) {
  require_member(json, "name");
  GPUWORK_READ_MEMBERS(json, row, name, workload, params, devices, cache, tracing, bytes, flops, verified, error);
  read_member(json, "samples", row.repetitions);
}

// The start is a string of digits, because jq and JavaScript round numbers above 2^53.
void to_json(Json& json, const Run& run) {
  json =
      json_object({GPUWORK_MEMBERS(run, source, source_version),
                   {"start_unix_ns", run.start_unix_ns ? std::to_string(*run.start_unix_ns) : ""},
                   GPUWORK_MEMBERS(run, command, commit, labels, settings, job, world_size, hosts, devices, processes),
                   {"samples", run.repetitions},
                   GPUWORK_MEMBERS(run, loss, warnings, benchmarks, counters)});
  if (!run.sampled_code.empty()) json["sampled_code"] = run.sampled_code;
  if (!run.hangs.empty()) json["stuck"] = run.hangs;
  if (!run.whole_job.empty()) json["whole_job"] = run.whole_job;
}

void read_document_member(const JsonToken& member, Run& run) {
  if (member.type == JsonType::null) return;
  const std::string_view key = member.key;
  if (key == "source") read_token(member, run.source);
  if (key == "source_version") read_token(member, run.source_version);
  if (key == "command") read_token(member, run.command);
  if (key == "commit") read_token(member, run.commit);
  if (key == "labels") read_token(member, run.labels);
  if (key == "settings") read_token(member, run.settings);
  if (key == "job") read_token(member, run.job);
  if (key == "world_size") read_token(member, run.world_size);
  if (key == "hosts") read_token(member, run.hosts);
  if (key == "devices") read_token(member, run.devices);
  if (key == "processes") read_token(member, run.processes);
  if (key == "samples") read_token(member, run.repetitions);
  if (key == "loss") read_token(member, run.loss);
  if (key == "warnings") read_token(member, run.warnings);
  if (key == "benchmarks") read_token(member, run.benchmarks);
  if (key == "counters") read_token(member, run.counters);
  if (key == "sampled_code") read_token(member, run.sampled_code);
  if (key == "stuck") read_token(member, run.hangs);
  if (key == "whole_job") read_token(member, run.whole_job);
  if (key == "start_unix_ns") {
    const std::string_view digits = member.type == JsonType::number ? member.text : member.string();
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), run.start_unix_ns.emplace());
    if (error != std::errc{} || end != digits.end()) throw JsonFault("expected a whole 64-bit number");
  }
}

std::string encode_document(const Run& run) { return json_text(Json(run), JsonLayout::one_line); }

Run decode_document(std::string_view json) { return decode_named_document(json, "benchmark results"); }

Run decode_named_document(std::string_view json, const std::string& name) {
  Run run;
  stream_json({json, name}, [&](const JsonToken& member) { read_document_member(member, run); });
  return run;
}

}  // namespace gpuwork
