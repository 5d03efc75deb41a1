#include <gtest/gtest.h>

#include "reports/base/error.hpp"
#include "reports/formats/journal.hpp"
#include "reports/formats/load.hpp"
#include "reports/journal/launcher.hpp"
#include "reports/journal/loss.hpp"
#include "reports/journal/read.hpp"
#include "reports/journal/settings.hpp"
#include "reports/journal/writer.hpp"
#include "reports/summary/summary.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::journal {
namespace {

constexpr std::int64_t kEpoch = 1'800'000'000'000'000'000;

Time at(Ns time) { return {kEpoch + time}; }

class Journal : public testing::Test {
 protected:
  Journal() {
    add(ProcessStart{42, 0, {"node"}, {"app"}});
    add(CudaStart{});
  }

  void add(const Record& record) { encoder.add(record); }
  void launch(std::int64_t id, Ns called, Ns started) {
    add(Kernel{{at(started), 10, 0, 1, 7, {id}}, {"_Z4tickv"}, {1, 1, 1}, {32, 1, 1}});
    add(Call{at(called), 5, {id}, {"cudaLaunchKernel"}, 42});
  }
  std::size_t end_block() { return (bytes += encoder.take_blocks()).size(); }
  gpuwork::Run read(std::string_view content) {
    test::write_file(folder / "a.gwj", content);
    return read_journal_folder(folder.path());
  }
  gpuwork::Run finish() {
    add(End{at(1000)});
    end_block();
    return read(bytes);
  }

  test::TempDir folder;
  Encoder encoder;
  std::string bytes = file_header(at(0));
};

TEST_F(Journal, CutAtAnyByteItReadsUpToTheLastWholeBlock) {
  std::vector<std::size_t> block_ends;
  for (int i = 1; i <= 4; ++i) {
    launch(i, 100L * i, 100L * i + 20);
    block_ends.push_back(end_block());
  }
  EXPECT_TRUE(finish().complete());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const gpuwork::Run run = read(bytes.substr(0, size));
    EXPECT_EQ(run.timeline.operations.size(),
              std::count_if(block_ends.begin(), block_ends.end(), [&](std::size_t end) { return end <= size; }));
    EXPECT_FALSE(run.complete()) << size;
    EXPECT_FALSE(run.warnings.empty()) << size;
  }
}

TEST_F(Journal, AnIdThatCallsShareOneAfterAnotherLinksToNoneOfThem) {
  launch(1, 100, 120);
  add(Call{at(101), 3, {1}, {"cuLaunchKernel"}, 42});
  launch(2, 200, 220);
  launch(2, 300, 320);
  launch(3, 400, 420);
  const gpuwork::Run run = finish();
  EXPECT_EQ(run.timeline.operations.call, (std::vector<Index>{0, kNone, kNone, 4}));
  EXPECT_NE(run.warnings.at(0).find("the same id"), std::string::npos);
}

TEST_F(Journal, WholeGraphsBetweenWindowsAreLeftOut) {
  add(Document{{R"({"settings": {"delay": "1s"}})"}});
  add(WindowEdge{at(0), false});
  add(Graph{{at(10), 10, 0, 1, 7, {1}}});
  add(WindowEdge{at(100), true});
  add(Call{at(190), 5, {2}, {"cudaGraphLaunch"}, 42});
  add(WindowEdge{at(200), false});
  add(Graph{{at(210), 10, 0, 1, 7, {2}}});
  add(Graph{{at(220), 10, 0, 1, 7, {3}}});
  EXPECT_EQ(finish().timeline.operations.start_ns, std::vector<Ns>{210});
}

TEST_F(Journal, AGraphThatTheGpuLaunchesInAWindowIsKept) {
  add(Document{{R"({"settings": {"delay": "1s"}})"}});
  add(WindowEdge{at(0), false});
  add(Graph{{at(10), 10, 0, 1, 9}});
  add(WindowEdge{at(100), true});
  add(Graph{{at(105), 5, 0, 1, 7, {1}}});
  add(Call{at(110), 5, {2}, {"cudaGraphLaunch"}, 42});
  add(Graph{{at(120), 10, 0, 1, 7, {2}}});
  add(Graph{{at(130), 10, 0, 1, 9}});
  add(WindowEdge{at(200), false});
  EXPECT_EQ(finish().timeline.operations.start_ns, (std::vector<Ns>{120, 130}));
}

TEST_F(Journal, AGreenContextGivesItsStreamsASize) {
  launch(1, 0, 10);
  add(GreenContext{1, 16});
  add(GreenContext{2, 32});
  EXPECT_EQ(finish().timeline.stream_of(0).multiprocessors, 16);
  add(GreenContext{3, 0});
  EXPECT_THROW(finish(), InputError);
}

TEST_F(Journal, AWaitFindsAGreenStreamThroughTheParentContext) {
  launch(1, 0, 10);
  add(Context{at(0), 5, 0});
  add(GreenContext{1, 16});
  add(Wait{{2}, WaitKind::host_on_stream, 5, 7});
  add(Call{at(6), 20, {2}, {"cuStreamSynchronize"}, 42});
  const Timeline timeline = finish().timeline;
  EXPECT_EQ(timeline.streams.size(), 1);
  EXPECT_EQ(timeline.waits.stream, timeline.operations.stream);
}

TEST_F(Journal, ADamagedBlockEndsTheFileAndIsCounted) {
  launch(1, 0, 10);
  const std::size_t first_end = end_block();
  launch(2, 50, 60);
  finish();
  bytes[first_end + 12] ^= 1;
  const gpuwork::Run run = read(bytes);
  EXPECT_EQ(run.timeline.operations.size(), 1);
  EXPECT_EQ(run.loss.at(loss::kDamagedBlocks), 1);
}

TEST_F(Journal, RefusesOtherFilesAndNewerVersions) {
  EXPECT_THROW(read("{\"format\": \"gpuwork\"}"), InputError);
  bytes[kMagic.size()] = kVersion + 1;
  EXPECT_THROW(read(bytes), InputError);
}

TEST_F(Journal, AKernelThatStartsBeforeItsLaunchKeepsTheLink) {
  launch(1, 100, -3);
  const Timeline timeline = finish().timeline;
  EXPECT_EQ(timeline.operations.start_ns, std::vector<Ns>{-3});
  EXPECT_EQ(timeline.operations.call, std::vector<Index>{0});
  EXPECT_EQ(timeline.works[0].name, "tick()");
}

TEST_F(Journal, TimesOneNanosecondApartAndLargeCountsStayExact) {
  for (const Ns start : {1, 2}) add(Copy{{at(start), 1}, CopyKind::HtoD, {}, {}, (1L << 53) + 1});
  const Operations operations = finish().timeline.operations;
  EXPECT_EQ(operations.start_ns, (std::vector<Ns>{1, 2}));
  EXPECT_EQ(operations.bytes[1], (1L << 53) + 1);
}

TEST_F(Journal, CorrelationIdsMayWrap) {
  Ns time = 0;
  for (const std::int64_t id : {5L, 1L << 30, 1L << 31, 3L << 30, 0xffffffffL, 5L}) {
    time += 100;
    launch(id, time, time + 10);
  }
  EXPECT_EQ(finish().timeline.operations.call, (std::vector<Index>{0, 1, 2, 3, 4, 5}));
}

TEST_F(Journal, EveryNodeOfAGraphBelongsToItsLaunchAndRange) {
  for (const std::int64_t replay : {1, 2}) {
    add(RangeStart{at(100 * replay), replay, 42, {"step"}});
    add(Call{at(100 * replay + 1), 5, {replay}, {"cudaGraphLaunch"}, 42});
    add(RangeEnd{at(100 * replay + 9), replay});
    for (int node = 0; node < 3; ++node) add(Kernel{{at(500 + 50 * replay + node), 1, 0, 1, 7, {replay}, true}, {"k"}});
  }
  EXPECT_EQ(finish().timeline.operations.range, (std::vector<Index>{0, 0, 0, 1, 1, 1}));
}

TEST_F(Journal, APeerCopyKeepsBothDevicesThoughTheyAreDescribedLater) {
  add(Copy{{at(5), 10, 1}, CopyKind::PtoP, MemoryKind::device, MemoryKind::device, 4096, 1, 1, 0});
  add(Gpu{0, {"A"}, {"GPU-a"}});
  add(Gpu{1, {"B"}, {"GPU-b"}});
  const gpuwork::Run run = finish();
  EXPECT_EQ(run.devices.at(run.timeline.works[0].source_device).uuid, "GPU-b");
  EXPECT_EQ(run.devices.at(run.timeline.works[0].destination_device).uuid, "GPU-a");
  EXPECT_EQ(run.devices.at(run.timeline.streams[0].device).uuid, "GPU-b");
  EXPECT_EQ(run.timeline.operations.bytes[0], 4096);
}

TEST_F(Journal, AResetReleasesWhatItsContextHeld) {
  add(Context{at(20), 1, 0, true});
  add(Allocation{at(10), {}, false, MemoryKind::device, 0x1000, 300, 0, 1});
  add(Allocation{at(25), {}, true, MemoryKind::device, 0x1000, 300, 0, 1});
  add(Allocation{at(30), {}, false, MemoryKind::device, 0x2000, 200, 0, 2});
  const gpuwork::Run run = finish();
  EXPECT_EQ(run.timeline.allocations.released, (std::vector<std::uint8_t>{0, 1, 0}));
  EXPECT_EQ(summarize(run).memory.at(0).peak_bytes, 300);
}

TEST_F(Journal, AWaitIsForTheLatestRecordOfItsEvent) {
  add(Context{at(0), 1, 0});
  add(EventRecord{{1}, 1, 7, 99});
  add(EventRecord{{2}, 1, 8, 99});
  add(Wait{{3}, WaitKind::stream_on_event, 1, 9, 99});
  for (const std::int64_t id : {3, 1, 2}) add(Call{at(id), 1, {id}, {"call"}, 42});
  const Timeline timeline = finish().timeline;
  EXPECT_EQ(timeline.waits.event_call, std::vector<Index>{1});
  EXPECT_EQ(timeline.streams.at(timeline.waits.event_stream[0]).id, 8);
  EXPECT_EQ(timeline.streams.at(timeline.waits.stream[0]).id, 9);
}

TEST_F(Journal, ForgottenTextsAreWrittenAgain) {
  const std::string large(1 << 20, 'x');
  for (int i = 0; i < 24; ++i) add(RangeStart{at(i), i, 42, {large + std::to_string(i % 12)}});
  const Timeline timeline = finish().timeline;
  EXPECT_EQ(timeline.names.size(), 12);
  EXPECT_EQ(timeline.names.at(timeline.ranges.name[23]), large + "11");
}

TEST_F(Journal, RefusesADocumentThatPointsOutsideOrOverflows) {
  const std::string start = bytes + encoder.take_blocks();
  for (const char* json :
       {R"({"benchmarks": [{"name": "a", "devices": [0]}]})", R"({"loss": {"a": 9e18}})",
        R"({"start_unix_ns": "-9000000000000000000"})", R"({"samples": [{"start_ns": -9e18, "wall_ns": 1}]})"}) {
    Encoder rest = encoder;
    rest.add(Document{{json}});
    EXPECT_THROW(read(start + rest.take_blocks()), InputError) << json;
  }
}

// A recording of `guest mixed` on an H200. It stays as it is, whatever becomes of the encoder.
TEST(JournalVersion1, AJournalFromARealGpuStillOpensWhole) {
  const gpuwork::Run run = load_run(test::source_file("tests/data/journal_v1"));
  const Summary summary = summarize(run);
  EXPECT_TRUE(summary.complete);
  EXPECT_EQ(run.command, (std::vector<std::string>{"./guest", "mixed"}));
  EXPECT_EQ(summary.devices.at(0).kernel_count, 2);
  EXPECT_EQ(summary.devices[0].copies.at("HtoD").bytes, 100'000 + 8 * 4096);
  EXPECT_EQ(summary.wall_ns, 380'398'124);
  EXPECT_EQ(run.devices.at(0).name, "NVIDIA H200");
  const Timeline& timeline = run.timeline;
  EXPECT_EQ(timeline.operations.duration_ns, (std::vector<Ns>{5377, 3232, 200'767, 576, 1248}));
  EXPECT_EQ(timeline.work_of(2).name, "wait_ns(unsigned long long)");
  EXPECT_EQ(timeline.work_of(2).shape, (LaunchShape{{2, 3, 4}, {32, 2, 1}, 16, 512, 0}));
  EXPECT_EQ(timeline.names[timeline.calls.name.at(timeline.operations.call[4])], "cudaMemsetAsync");
  EXPECT_EQ(timeline.waits.kind, (std::vector{WaitKind::stream_on_event, WaitKind::host_on_event,
                                              WaitKind::host_on_stream, WaitKind::host_on_device}));
}

TEST(JournalVersion1, OpensTheSameGzipped) {
  const test::TempDir folder;
  const std::filesystem::path plain = test::source_file("tests/data/journal_v1");
  std::filesystem::copy(plain, folder.path());
  ASSERT_EQ(test::run_shell("gzip " + test::shell_word(folder.path()) + "/vm-*").status, 0);
  EXPECT_TRUE(load_run(folder.path()) == load_run(plain));
  EXPECT_TRUE(load_run(journal_files(folder.path()).at(1)) == load_run(journal_files(plain).at(1)));
}

TEST(JournalVersion1, IsIncompleteWithoutTheFileOfItsProcess) {
  const gpuwork::Run run = load_run(journal_files(test::source_file("tests/data/journal_v1")).at(0));
  EXPECT_EQ(run.loss, (decltype(run.loss){{loss::kMissingFiles, 1}}));
}

TEST(JournalVersion1, NoChangedByteOfAHeaderGoesUnnoticed) {
  const test::TempDir folder;
  std::filesystem::copy(test::source_file("tests/data/journal_v1"), folder.path());
  const auto is_noticed = [&] {
    try {
      return !load_run(folder.path()).complete();
    } catch (const InputError&) {
      return true;
    }
  };
  for (const std::filesystem::path& file : journal_files(folder.path())) {
    const std::string whole = test::read_file(file);
    for (std::size_t bit = 0; bit < 8 * (kFileHeaderBytes + kBlockHeaderBytes); ++bit) {
      std::string changed = whole;
      changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ (1 << bit % 8));
      test::write_file(file, changed);
      EXPECT_TRUE(is_noticed()) << file << bit;
    }
    test::write_file(file, whole);
  }
  EXPECT_FALSE(is_noticed());
}

TEST(JournalWriter, AStalledDiskCostsCountedRecordsAndNoMemory) {
  const test::TempDir folder;
  Writer writer(folder.path(), "p", 1000);
  writer.write(ProcessStart{});
  for (int i = 0; i < 5000; ++i) writer.write(Memset{{now(), 1}});
  writer.write(End{now()});
  ASSERT_EQ(writer.flush(), 0);
  const gpuwork::Run run = load_run(journal_files(folder.path()).at(0));
  EXPECT_LT(std::filesystem::file_size(journal_files(folder.path()).at(0)), 1200);
  EXPECT_EQ(run.timeline.operations.size() + run.loss.at(loss::kDroppedByWriter), 5000);
  EXPECT_EQ(run.loss.size(), 1);
}

TEST(JournalSettings, SurviveTheEnvironment) {
  const CaptureSettings settings{3, false, "all", "graph", "off", kEpoch, 5, 9, true, "a \"range\"\n@x", 7, false};
  EXPECT_EQ(decode_settings("later \"a b\" " + encode_settings(settings)), settings);
  EXPECT_EQ(decode_settings(""), CaptureSettings{});
}

TEST(JournalLauncher, TheInnerLauncherGivesTheRank) {
  Variables variables{{"SLURM_PROCID", "0"}, {"SLURM_JOB_ID", "9"}};
  EXPECT_FALSE(find_job_place(variables));
  variables.insert({{"SLURM_STEP_NUM_TASKS", "2"}, {"SLURM_STEP_ID", "1"}, {"SLURM_STEP_TASKS_PER_NODE", "1(x2)"}});
  EXPECT_EQ(find_job_place(variables).value_or(JobPlace{}).job, "9.1");
  EXPECT_TRUE(find_job_place(variables).value_or(JobPlace{}).alone_on_host);
  variables.insert({{"RANK", "11"}, {"WORLD_SIZE", "16"}});
  EXPECT_EQ(find_job_place(variables).value_or(JobPlace{}).rank, 11);
}

}  // namespace
}  // namespace gpuwork::journal
