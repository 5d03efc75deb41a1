#include <gtest/gtest.h>
#include <sqlite3.h>

#include "reports/base/error.hpp"
#include "reports/formats/load.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork {
namespace {

// Global ids are (pid << 24) + thread id: process 5 is 83886080, and process 6 is 100663296.
constexpr const char* kTwoProcesses = R"(
    CREATE TABLE StringIds (id, value);
    INSERT INTO StringIds VALUES (1, 'tick()'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaEventRecord_v3020'),
                                 (4, 'cudaStreamWaitEvent_v3020'), (5, 'aten::mm, seq = 3, op_id = 77');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (demangledName, "end", start, deviceId, streamId, globalPid, correlationId);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1, 130, 120, 0, 7, 83886080, 1), (1, 230, 220, 0, 7, 100663296, 1),
                                                  (1, 150, 140, 0, 8, 83886080, 4);
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, "end", globalTid, nameId, correlationId);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 105, 83886081, 2, 1), (106, 107, 83886081, 3, 2),
        (108, 109, 83886081, 4, 3), (110, 115, 83886081, 2, 4), (200, 205, 100663297, 2, 1);)";

Run load_sqlite(const std::string& sql, double kept_share = 1) {
  const test::TempDir folder;
  const std::filesystem::path path = folder / "100% é?#.sqlite";
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  EXPECT_EQ(sqlite3_exec(database, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(database);
  resize_file(path, static_cast<std::uintmax_t>(static_cast<double>(file_size(path)) * kept_share));
  Run run = load_run(path);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  test::run_shell("gzip " + test::shell_word(path));
  EXPECT_TRUE(load_run(path.string() + ".gz") == run);
  return run;
}

template <class Load>
std::string nsys_refusal(const Load& load) {
  try {
    load();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Nsys, ReadsTheSizeOfAGreenContextWhereTheExportHasIt) {
  const std::string marked = std::string(kTwoProcesses) + R"(
      ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD greenContextId;
      UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET greenContextId = 2 WHERE streamId = 7;
      CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO (processId, contextId, isGreenContext);
      INSERT INTO TARGET_INFO_CUDA_CONTEXT_INFO VALUES (5, 0, 0), (5, 2, 1);)";
  EXPECT_EQ(load_sqlite(marked).timeline.stream_of(0).multiprocessors, kNone);
  const auto run = load_sqlite(marked + "ALTER TABLE TARGET_INFO_CUDA_CONTEXT_INFO ADD numMultiprocessors DEFAULT 16;");
  EXPECT_EQ(run.timeline.stream_of(0).multiprocessors, 16);
  EXPECT_EQ(run.timeline.stream_of(1).multiprocessors, kNone);
  EXPECT_EQ(run.timeline.stream_of(2).multiprocessors, kNone);  // Of another process.
}

TEST(Nsys, LinksCallsWithinTheirProcessAndTellsGpusApart) {
  const auto run = load_sqlite(std::string(kTwoProcesses) + R"(
      CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
      INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (3, 0, 5), (2, 0, 6);
      CREATE TABLE TARGET_INFO_GPU (id, name, uuid);
      INSERT INTO TARGET_INFO_GPU VALUES (2, 'H100', 'aa'), (3, 'H100', 'bb');)");
  const Timeline& timeline = run.timeline;
  EXPECT_EQ(timeline.operations.start_ns, (std::vector<Ns>{120, 140, 220}));
  EXPECT_EQ(timeline.operations.call, (std::vector<Index>{0, 3, 4}));
  EXPECT_EQ(timeline.names[timeline.calls.name[0]], "cudaLaunchKernel");
  EXPECT_EQ(run.devices.at(timeline.stream_of(0).device).uuid, "GPU-bb");
  EXPECT_EQ(run.devices.at(timeline.stream_of(2).device).uuid, "GPU-aa");
}

TEST(Nsys, ReadsWaitsRangesMigrationsAndGraphs) {
  const auto run = load_sqlite(std::string(kTwoProcesses) + R"(
      CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (globalPid, eventId, correlationId, streamId);
      INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (83886080, 9, 2, 7), (83886080, 9, 20, 8);
      CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (globalPid, eventId, correlationId, streamId);
      INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (83886080, 9, 3, 8);
      CREATE TABLE NVTX_EVENTS (start, "end", eventType, text, textId, globalTid, domainId);
      INSERT INTO NVTX_EVENTS VALUES (90, NULL, 59, NULL, 5, 83886081, 1), (1, NULL, 75, 'mine', NULL, 83886081, 1);
      CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, "end", deviceId, globalPid, bytes, copyKind);
      INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (300, 310, 0, 83886080, 5000000000, 11);
      CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, "end", deviceId, globalPid);
      INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (400, 410, 0, 83886080);)");
  const Timeline& timeline = run.timeline;
  ASSERT_EQ(timeline.waits.size(), 1U);
  EXPECT_EQ(timeline.waits.kind[0], WaitKind::stream_on_event);
  EXPECT_EQ(timeline.streams.at(timeline.waits.stream[0]).id, 8);
  EXPECT_EQ(timeline.streams.at(timeline.waits.event_stream[0]).id, 7);
  EXPECT_EQ(timeline.waits.event_call[0], 1);
  ASSERT_EQ(timeline.ranges.size(), 1U);
  EXPECT_EQ(timeline.names[timeline.ranges.name[0]], "aten::mm");
  EXPECT_EQ(timeline.names[timeline.ranges.domain[0]], "mine");
  EXPECT_EQ(timeline.ranges.end_ns(0), 205);
  EXPECT_EQ(timeline.work_of(3).copy, CopyKind::UVM_HtoD);
  EXPECT_EQ(timeline.operations.bytes[3], 5'000'000'000);
  EXPECT_EQ(timeline.work_of(4).kind, WorkKind::graph);
}

TEST(Nsys, RunsNothingThatTheFileDefinesAndWritesNothingBesideIt) {
  const std::string endless = R"(PRAGMA journal_mode = WAL;
      CREATE VIEW NVTX_EVENTS AS WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start FROM n) SELECT * FROM n;)";
  EXPECT_EQ(load_sqlite(kTwoProcesses + endless).timeline.operations.size(), 3U);
  const std::string disguised = R"(PRAGMA writable_schema = ON;
      INSERT INTO sqlite_master VALUES ('table', 'PROCESSES', 'PROCESSES', 0,
          'CREATE VIRTUAL TABLE PROCESSES USING fts5(name, content=NVTX_EVENTS, content_rowid=start)');)";
  EXPECT_NE(nsys_refusal([&] { load_sqlite(kTwoProcesses + endless + disguised); }).find("no such module"),
            std::string::npos);
}

TEST(Nsys, AViewInPlaceOfATableIsLoss) {
  EXPECT_TRUE(load_sqlite(std::string(kTwoProcesses) + "CREATE VIEW mine AS SELECT 1;").complete());
  const auto run = load_sqlite(std::string(kTwoProcesses) + R"(
      ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME TO kept;
      CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS SELECT * FROM kept;)");
  EXPECT_EQ(run.loss, (decltype(run.loss){{"launches_without_kernels", 3}, {"unread_tables", 1}}));
  EXPECT_TRUE(run.warnings.at(0).starts_with("CUPTI_ACTIVITY_KIND_KERNEL is a view"));
}

TEST(Nsys, BelievesItsDiagnostics) {
  for (const auto& [text, count] : {std::pair("Not all CUDA events might have been collected.", 1),
                                    {"Number of incomplete CUPTI events dropped: 3,923.", 3923},
                                    {"CUPTI dropped 744568 records. Some CUPTI events might be missing.", 744'568},
                                    {"Number of incomplete CUPTI events dropped: 0.", 0},
                                    {"Number of CUDA events collected: 12.", 0}}) {
    const auto run =
        load_sqlite(std::string(kTwoProcesses) +
                    "CREATE TABLE DIAGNOSTIC_EVENT (text); INSERT INTO DIAGNOSTIC_EVENT VALUES ('" + text + "');");
    EXPECT_EQ(value_at(run.loss, "dropped_by_tracer").value_or(0), count) << text;
    EXPECT_EQ(run.warnings.size(), count > 0 ? 1U : 0U) << text;
  }
}

TEST(Nsys, WarnsOfLostRanges) {
  const auto run = load_sqlite(std::string(kTwoProcesses) + R"(CREATE TABLE DIAGNOSTIC_EVENT (text);
      INSERT INTO DIAGNOSTIC_EVENT VALUES ('Not all NVTX events might have been collected.');)");
  EXPECT_TRUE(run.complete());
  EXPECT_EQ(run.warnings.at(0), "Nsight Systems says: Not all NVTX events might have been collected.");
}

TEST(Nsys, ADriverVersionWithoutDotsIsNone) {
  const std::string sql = std::string(kTwoProcesses) + R"(CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value);
      INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'n1'), ('NvDriverVersion', )";
  EXPECT_EQ(load_sqlite(sql + "'535.129.03');").hosts.at(0).driver_version, "535.129.03");
  EXPECT_EQ(load_sqlite(sql + "'5351290');").hosts.at(0).driver_version, "");
}

TEST(Nsys, RefusesWithTheCause) {
  for (const auto& [row, fault] : {std::pair("CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 1e18, 0, 2, 0)",
                                             "row 6: 1000000000000000000 ns is over 104 days"),
                                   {"StringIds VALUES (6, zeroblob(17000000))", "row 6: string or blob too big"}}) {
    const std::string sql = std::string(kTwoProcesses) + "INSERT INTO " + row;
    EXPECT_NE(nsys_refusal([&] { load_sqlite(sql); }).find(fault), std::string::npos) << row;
  }
  const std::string bad_row = "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1, 9, 'soon', 0, 7, 0, 0);";
  EXPECT_NE(nsys_refusal([&] { load_sqlite(kTwoProcesses + bad_row); }).find("_KERNEL, row 4: column start"),
            std::string::npos);
  EXPECT_NE(nsys_refusal([] { load_sqlite(kTwoProcesses, 0.5); }).find("malformed"), std::string::npos);
  EXPECT_NE(nsys_refusal([] { load_sqlite(kTwoProcesses, 0.999); }).find("ends too early"), std::string::npos);
  EXPECT_NE(nsys_refusal([] { load_sqlite("CREATE TABLE users (name);"); }).find("not an export"), std::string::npos);
  EXPECT_NE(nsys_refusal([] { load_sqlite("CREATE TABLE StringTable (value);"); }).find("nvprof"), std::string::npos);
  EXPECT_NE(nsys_refusal([] { load_sqlite("CREATE TABLE rocpd_op (id);"); }).find("ROCm"), std::string::npos);

  const test::TempDir folder;
  test::write_file(folder / "a.nsys-rep", "\x01\x02");
  test::write_file(folder / "renamed", "NVIDIA Tegra Profiler Report 2025");
  for (const char* name : {"a.nsys-rep", "renamed"}) {
    EXPECT_NE(nsys_refusal([&] { load_run(folder / name); }).find("nsys export --type sqlite"), std::string::npos);
  }
}

}  // namespace
}  // namespace gpuwork
