#include "reports/model/tracer_rates.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace gpuwork::test {
namespace {

using Record = GpuTest;

TEST_F(Record, PollingIsAWaitAndAClusterIsKept) {
  const Measured result = measure("record", "-- " + guest() + " polled");
  const Timeline& timeline = result.run.timeline;
  const std::size_t last = timeline.calls.size() - 1;
  EXPECT_EQ(timeline.names[timeline.calls.name.at(last)], "cudaStreamQuery (polling)");
  EXPECT_NEAR(static_cast<double>(timeline.calls.duration_ns[last]), 5e6, 1e6);
  if (std::stoi(result.run.devices.at(0).compute_capability) >= 9) {
    EXPECT_EQ(timeline.work_of(0).shape.value().cluster, (std::array<std::int64_t, 3>{2, 1, 1}));
  }
}

TEST_F(Record, KeepsCopiesWaitsFailuresAndPeakMemory) {
  const Measured result = measure("record", "-- " + guest() + " mixed");
  const Timeline& timeline = result.run.timeline;
  EXPECT_TRUE(result.summary.complete) << result.outcome.err;
  EXPECT_EQ(result.copies("HtoD").count, 9);
  EXPECT_EQ(result.copies("HtoD").bytes, 100'000 + 8 * 4096);
  EXPECT_EQ(result.unlinked(), 0);
  ASSERT_EQ(result.summary.failed_calls.size(), 1);
  EXPECT_EQ(result.summary.failed_calls[0].name, "cudaMalloc");
  const auto device_memory = std::find_if(result.summary.memory.begin(), result.summary.memory.end(),
                                          [](const MemoryPeak& peak) { return peak.memory == MemoryKind::device; });
  ASSERT_NE(device_memory, result.summary.memory.end());
  EXPECT_EQ(device_memory->peak_bytes, 6 << 20);

  const Waits& waits = timeline.waits;
  ASSERT_EQ(waits.kind, (std::vector{WaitKind::stream_on_event, WaitKind::host_on_event, WaitKind::host_on_stream,
                                     WaitKind::host_on_device}));
  const std::size_t last = timeline.operations.size() - 1;
  EXPECT_EQ(waits.stream[0], timeline.operations.stream[last]);
  EXPECT_EQ(waits.event_stream[0], timeline.operations.stream[last - 2]);
  EXPECT_EQ(timeline.names.at(timeline.calls.name.at(waits.event_call[0])), "cudaEventRecord");
  EXPECT_EQ(timeline.work_of(last - 2).shape.value_or(LaunchShape{}).grid, (std::array<std::int64_t, 3>{2, 3, 4}));
}

TEST_F(Record, KeepsMigrations) {
  const Measured result = measure("record", "-- " + guest() + " managed");
  EXPECT_TRUE(result.summary.complete) << result.outcome.err;
  EXPECT_EQ(result.copies("UVM_HtoD").bytes, 2 << 20);
  EXPECT_EQ(result.copies("UVM_DtoH").bytes, 2 << 20);
}

TEST_F(Record, CalibratesTheTracerOnce) {
  const Device gpu = measure("record", "-- " + guest() + " managed").run.devices.at(0);
  const TracerRates rates = tracer_rates(gpu);
  ASSERT_TRUE(rates.measured);
  EXPECT_TRUE(gpu.find("tracer_migration_ns"));
  EXPECT_GT(rates.call_ns, 0);
  EXPECT_GT(rates.graph_launch_ns, 0);
  EXPECT_EQ(tracer_rates(measure("record", "-- " + guest() + " managed").run.devices.at(0)).call_ns, rates.call_ns);
  const Measured whole = measure("record", "--graphs graph -- " + guest() + " replays 3");
  EXPECT_LT(tracer_rates(whole.run.devices.at(0)).graph_node_ns, rates.graph_node_ns);
}

TEST_F(Record, WindowsHoldWhatWasLaunchedInThem) {
  for (const auto& [flags, kernels] : {std::pair{"--range hot", 21}, {"--profiler-api", 33}, {"--delay 1h", 0}}) {
    const Measured result = measure("record", flags + (" -- " + guest()) + " marked");
    EXPECT_TRUE(result.summary.complete) << flags << result.outcome.err;
    EXPECT_EQ(result.kernels(), kernels) << flags;
    EXPECT_EQ(result.unlinked(), 0) << flags;
  }
}

TEST_F(Record, WindowsOpenAndCloseWhileThreadsLaunch) {
  for (const char* job : {" threads 700", " relay 700"}) {
    const Measured result = measure("record", "--duration 20ms --every 100ms -- " + guest() + job);
    EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
    EXPECT_GT(result.run.timeline.windows.size(), 5) << job;
    EXPECT_GT(result.kernels(), 1000) << job;
    EXPECT_LT(result.unlinked(), result.kernels() / 100) << job << result.outcome.err;
  }
}

TEST_F(Record, WorkKeepsItsLaunchesAfterAWindowThatWasOpenBeforeCudaStarted) {
  for (const char* job : {" threads 3200", " queued 3200"}) {
    const Measured result = measure("record", "--duration 1500ms --every 1700ms -- " + guest() + job);
    EXPECT_GT(result.run.timeline.windows.size(), 1) << job << result.outcome.err;
    EXPECT_LT(result.unlinked(), result.kernels() / 100) << job << result.outcome.err;
    EXPECT_NEAR(result.kernels_per_launch(), 1, 0.02) << job;
  }
}

TEST_F(Record, WorkWithoutItsCallsIsKeptAfterAWindowThatWasOpenBeforeCudaStarted) {
  const Measured result = measure("record", "--api none --duration 3s --every 3200ms -- " + guest() + " queued 5000");
  EXPECT_GT(result.run.timeline.windows.size(), 1) << result.outcome.err;
  EXPECT_GT(result.kernels(), 1000);
  EXPECT_NEAR(2.0 * result.kernels() / result.run.timeline.operations.size(), 1, 0.02);  // The rest are memsets.
}

TEST_F(Record, TracesGraphsByNodeOrWhole) {
  EXPECT_EQ(measure("record", "-- " + guest() + " replays 100000").kernels(), 300'000);
  const Measured whole = measure("record", "--graphs graph -- " + guest() + " replays 1000");
  EXPECT_EQ(whole.kernels(), 0);
  EXPECT_EQ(whole.summary.devices.at(0).graph_count, 1000);
}

TEST_F(Record, SamplesAGraphsReplays) {
  const Measured sampled = measure("record", "--graphs sample -- " + guest() + " replays 100");
  EXPECT_TRUE(sampled.summary.complete) << sampled.outcome.err;
  EXPECT_EQ(sampled.summary.devices.at(0).graph_count, 98);
  EXPECT_EQ(sampled.kernels(), 6);
  EXPECT_EQ(sampled.summary.kernels.at(0).count, 300);
  EXPECT_LT(sampled.summary.kernels.at(0).max_ns, 20'000);
}

TEST_F(Record, SamplingLeavesTheResultsOfChangedAndAllocatingGraphsAlone) {
  const Measured sampled = measure("record", "--graphs sample -- " + guest() + " odd_graphs 100");
  EXPECT_EQ(sampled.outcome.status, 0) << sampled.outcome.err;
  EXPECT_TRUE(sampled.summary.complete) << sampled.outcome.err;
  EXPECT_EQ(sampled.summary.devices.at(0).graph_count, 298);
  EXPECT_EQ(sampled.run.warnings.size(), 2) << sampled.outcome.err;
}

TEST_F(Record, TracesAGraphInWindowsThatOpenAfterItsInstantiation) {
  for (const std::string graphs : {"graph", "node", "sample"}) {
    const Measured result = measure("record", "--graphs " + graphs + " --delay 2s --duration 20ms --every 100ms -- " +
                                                  guest() + " replays 1500000");
    EXPECT_EQ(result.outcome.status, 0) << graphs << result.outcome.err;
    EXPECT_GT(result.run.timeline.operations.size(), 0) << graphs;
    EXPECT_EQ(result.unlinked(), 0) << graphs;
  }
}

TEST_F(Record, AKillLosesAtMostHalfASecond) {
  for (const char* waits_after_each : {"0", "1"}) {
    const Measured result = measure("record", "-- " + guest() + " steady_then_killed " + waits_after_each);
    EXPECT_EQ(result.outcome.status, 137);
    EXPECT_FALSE(result.summary.complete);
    const Operations& operations = result.run.timeline.operations;
    const Ns lost_ns = std::stoll(result.outcome.out) - result.run.start_unix_ns.value_or(0) -
                       operations.end_ns(operations.size() - 1);
    std::printf("lost the last %.3f s\n", static_cast<double>(lost_ns) / 1e9);
    EXPECT_LT(lost_ns, 500'000'000);
  }
}

TEST_F(Record, RepeatsAreRepetitionsWithControls) {
  const Measured result = measure("record", "--repeat 2 --api all -- " + guest() + " launches 10");
  EXPECT_EQ(result.kernels(), 20);
  ASSERT_EQ(result.run.repetitions.size(), 2);
  EXPECT_EQ(result.run.repetitions[1].controls.size(), 10) << result.outcome.err;
}

TEST_F(Record, RanksOfMpirunMerge) {
  if (run_shell("command -v mpirun").status != 0) GTEST_SKIP() << "no mpirun";
  const Outcome outcome = run_shell("mpirun --allow-run-as-root --oversubscribe -n 2 " + gpuwork() + " record -q -o " +
                                    shell_word(folder / "run.json") + " -- " + guest() + " launches 10");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Summary summary = summarize(load_runs({folder / "run.rank0.json", folder / "run.rank1.json"}));
  EXPECT_TRUE(summary.complete);
  EXPECT_EQ(summary.repetitions, 1);
  EXPECT_EQ(summary.devices.at(0).kernel_count, 20);
  EXPECT_EQ(summary.clocks.value_or(ClockAgreement{}).ranks, 2);
}

TEST_F(Record, RanksOfTorchrunShareAReport) {
  if (run_shell("command -v torchrun").status != 0) GTEST_SKIP() << "no torchrun";
  const Measured result = measure(
      "record", "-- torchrun --master-addr 127.0.0.1 --nproc-per-node 2 --no-python " + guest() + " launches 10");
  EXPECT_TRUE(result.summary.complete) << result.outcome.err;
  EXPECT_EQ(result.kernels(), 20);
  EXPECT_EQ(result.summary.clocks.value_or(ClockAgreement{}).ranks, 2);
}

TEST_F(Record, TorchProfilerNeverTakesTheRecordsSilently) {
  if (run_shell("command -v torchrun").status != 0) GTEST_SKIP() << "no PyTorch";
  const Measured result =
      measure("record", "-- python3 " + shell_word(source_file("tests/programs/python/frameworks.py")) + " profiled");
  // A version that asks CUPTI for the subscription stands back; one that does not takes the records.
  if (result.outcome.status == 0) {
    EXPECT_EQ(result.kernels(), 21);
  } else {
    EXPECT_EQ(result.outcome.status, 4) << result.outcome.err;
    EXPECT_NE(result.outcome.err.find("took over the records"), std::string::npos);
  }
}

}  // namespace
}  // namespace gpuwork::test
