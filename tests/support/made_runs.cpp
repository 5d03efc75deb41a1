#include "tests/support/made_runs.hpp"

#include "reports/model/normalize.hpp"
#include "reports/model/table.hpp"

namespace gpuwork::test {

Run blank_recording() {
  Run run{.source = "record", .source_version = "0.1.0", .start_unix_ns = 1'798'000'000'000'000'001};
  run.hosts = {{.name = "node1"}};
  run.devices = {{.name = "Test GPU",
                  .uuid = "GPU-a",
                  .host = "node1",
                  .attributes = {{attribute::kMemoryBytesPerSecond, 4'000'000'000'000},
                                 {attribute::kPcieMaxGeneration, 5},
                                 {attribute::kPcieWidth, 16}}}};
  run.processes = {{.pid = 10, .host = "node1", .program = "app"}};
  run.repetitions = {{.wall_ns = 10'000, .exit_status = 0}};
  run.timeline.threads = {{.process = 0, .id = 10}};
  run.timeline.streams = {{.process = 0, .device = 0, .context = 1, .id = 7}};
  return run;
}

void add_launched(Run& run, const Work& work, Ns launch_ns, Ns start_ns, Ns duration_ns, Index thread) {
  Timeline& timeline = run.timeline;
  const bool is_kernel = work.kind == WorkKind::kernel;
  const Index name = Interner(timeline.names)(is_kernel ? "cudaLaunchKernel" : "cudaMemcpyAsync");
  const Index call = timeline.calls.add({.start_ns = launch_ns, .duration_ns = 1, .name = name, .thread = thread});
  timeline.operations.add({.start_ns = start_ns,
                           .duration_ns = duration_ns,
                           .work = Interner(timeline.works)(work),
                           .stream = 0,
                           .bytes = is_kernel ? kNone : 1000,
                           .call = call});
}

void add_named_range(Run& run, const std::string& name, Ns start_ns, Ns end_ns, RangeScope scope, Index thread) {
  run.timeline.ranges.add({.start_ns = start_ns,
                           .duration_ns = end_ns - start_ns,
                           .name = Interner(run.timeline.names)(name),
                           .thread = thread,
                           .scope = scope});
}

Benchmark kernel_benchmark(const std::string& workload, std::int64_t n, const std::vector<double>& kernel_ns) {
  Benchmark benchmark{.workload = workload, .params = {{"n", n}}, .devices = {0}, .cache = "warm", .verified = true};
  benchmark.name = benchmark_name(workload, benchmark.params);
  for (const double ns : kernel_ns) {
    const Series series = make_series({ns - 1, ns, ns + 1});
    benchmark.repetitions.push_back({.metrics = {{metric::kKernel, series}, {metric::kBusy, series}},
                                     .work = {{.work = {.name = "add(int*)"}, .count = 1, .time_ns = series}}});
  }
  return benchmark;
}

Run run_with_everything() {
  Run run = blank_recording();
  run.command = {"./app", "", "a \"quoted\"\nword é"};
  run.commit = {"abc123", "2026-12-01T10:00:00Z", true};
  run.labels = {{"branch", "main"}};
  run.settings = {{"api", "launch"}};
  run.job = "42";
  run.world_size = 1;
  run.loss = {{"dropped_records", 5'000'000'000}};
  run.warnings = {"Something was lost."};
  run.hosts[0] = {"node1", "Linux", "A CPU", 16, std::int64_t{1} << 37, "580.1", 1000};
  run.devices[0].pci_address = "0000:01:00.0";
  run.devices[0].compute_capability = "9.0";
  run.processes[0] = {10, "node1", "app", 0, 0, {{"cublas", "13.0"}}, {{"CUDA_VISIBLE_DEVICES", "2"}}};
  run.repetitions[0].controls = {{control::kLaunch, 5000.5}};
  run.counters = {{"tick()", "", 2, {{"dram__bytes_read.sum", 512.25}}}};

  const std::vector<Frame> frames{{"job.py", 3, "main"}};
  run.hangs = {{0,
                WorkKind::kernel,
                "tick()",
                true,
                0,
                7,
                1,
                2,
                3,
                4,
                8,
                1,
                "next",
                frames,
                {{10, "main", "cuCtxSynchronize", frames}}}};
  run.whole_job = {
      {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, {{"tick()", {2, 100, true}}}, {{"missing_files", 1}}}};

  Benchmark& row = run.benchmarks.emplace_back(kernel_benchmark("add", 1000, {2000.5}));
  row.params.push_back({"variant", "tuned"});
  row.tracing = "serial";
  row.bytes = 12e3;
  row.flops = 1e3;
  row.error = "out of memory";
  BenchmarkRepetition& repetition = row.repetitions[0];
  repetition.start_ns = 3;
  repetition.stop_reason = "tight";
  repetition.phases = {{"fill", false, {{metric::kWall, {.count = 1, .median = 7}}}}};
  repetition.controls = {{control::kKernel, 50'000}};
  repetition.counters = {{"items", 0.1}};
  repetition.sm_clock_mhz = 1980;
  repetition.memory_clock_mhz = 2619;
  repetition.throttle_reasons = {"power cap"};

  Timeline& timeline = run.timeline;
  timeline.threads[0] = {0, 10, "main", 900};
  timeline.streams.push_back({.process = 0, .device = 0, .id = kNone});
  timeline.windows = {{0, -1, 9000}};
  add_launched(run, {.name = "tick()", .shape = LaunchShape{{2, 1, 1}, {32, 1, 1}, 16, 0, 8}, .in_graph = true}, -1,
               100, 50);
  Work peer = copy_work(CopyKind::PtoP, MemoryKind::device, MemoryKind::array);
  peer.source_device = peer.destination_device = 0;
  peer.copies = 3;
  add_launched(run, peer, 20, 200, 30);
  timeline.calls.result = {kNone, 2};
  add_named_range(run, "step", -1, 500);
  add_named_range(run, "", 10, 30, RangeScope::process);
  timeline.waits.add({.call = 1, .kind = WaitKind::host_on_stream, .stream = 0});
  timeline.allocations.add({.time_ns = 5, .bytes = 6'000'000'000, .process = 0, .device = 0});
  timeline.allocations.add({.time_ns = 6, .bytes = 6'000'000'000, .released = true, .process = 0, .device = 0});
  timeline.overheads.add({.start_ns = 1, .duration_ns = 2, .name = 0, .thread = 0});
  timeline.telemetry.add({.time_ns = 8, .device = 0, .sm_clock_mhz = 1980, .throttle_reasons = 4});
  timeline.live_samples.add({.start_ns = 9, .duration_ns = 50, .device = 0, .values = {1, 2, 3, 4, kNone, 6}});
  timeline.collectives.add({100, 50, 0, 0, 0, 0, CollectiveKind::all_gather, 4, 1024, 2});
  timeline.collectives.add({.start_ns = 120, .process = 0, .group = 0});
  timeline.trace_ends.add({.time_ns = 230, .process = 0, .complete = true});
  normalize(timeline);
  return run;
}

}  // namespace gpuwork::test
