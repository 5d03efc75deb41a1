// Which of the driver's functions call back, in windows and between them.
#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "profiler/capture/tracer.hpp"
#include "tests/profiler/capture/stand_in/stand_in.hpp"
#include "tests/support/files.hpp"

namespace gpuwork::capture {
namespace {

constexpr CUpti_CallbackId kLaunch = CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
constexpr CUpti_CallbackId kMemset = CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async;
constexpr std::int64_t kProof = LoneCalls::kCallsAsProof;

class CallCollector final : public journal::Sink {
 public:
  void write(const journal::Record& record) override {
    if (const auto* call = std::get_if<journal::Call>(&record)) ids.insert(call->correlation.id);
    waits += std::holds_alternative<journal::Wait>(record) ? 1 : 0;
    losses += std::holds_alternative<journal::Loss>(record) ? 1 : 0;
  }
  std::set<std::int64_t> ids;
  std::atomic<int> waits{0}, losses{0};
};

class Hooks : public testing::Test {
 protected:
  Hooks() { setenv("GPUWORK_CUPTI", test::built_file("tests/stand_in/libstand_in_cupti.so").c_str(), 1); }

  void start(journal::CaptureSettings settings = {.cost_percent = 1}) {
    tracer.reset();
    stand_in::reset();
    settings.benchmarks_lead = false;
    tracer.emplace(load_cupti(), settings, sink.emplace(), TracerEvents{.call_has_ended = [this](Ns waited_ns) {
                     ++heard;
                     waits_ns += waited_ns;
                   }});
    tracer->set_tracing(KernelTracing::concurrent, true);
    stand_in::create_context();
    tracer->sample_coefficients();
  }
  void open() { tracer->set_tracing(KernelTracing::concurrent); }
  void close() { tracer->set_tracing(std::nullopt); }
  static void during(CUpti_CallbackId id, const std::function<void()>& work) {
    stand_in::around_driver_call(id, "kernel", [&] { return work(), CUDA_SUCCESS; });
  }
  static void call(CUpti_CallbackId id, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) during(id, [] {});
  }
  /// How many ids three more launches get in a window. It stops the tracer.
  std::size_t ids_of_three_launches() {
    open();
    for (int i = 0; i < 3; ++i) stand_in::launch();
    tracer->stop(0);
    return sink->ids.size();
  }

  std::optional<CallCollector> sink;
  std::optional<Tracer> tracer;
  std::atomic<std::int64_t> heard{0}, waits_ns{0};
};

TEST_F(Hooks, AWindowThatClosesDuringACallLeavesLaterCallsTheirOwnIds) {
  for (const bool stacks : {true, false}) {
    for (const CUpti_CallbackId id : {kLaunch, CUpti_CallbackId{CUPTI_DRIVER_TRACE_CBID_cuEventQuery}}) {
      start({.profiler_api = true, .stacks = stacks});
      during(id, [&] { close(); });
      call(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, 1);
      EXPECT_TRUE(stand_in::calls_back(kLaunch));
      EXPECT_EQ(ids_of_three_launches(), 3) << stacks << id;
      EXPECT_EQ(sink->waits, 0);
    }
  }
}

TEST_F(Hooks, GoBetweenWindowsOnceEnoughCallsHaveComeOneAtATime) {
  for (const bool stacks : {true, false}) {
    start({.stacks = stacks, .cost_percent = 1});
    for (int window = 0; window < 2; ++window) {
      open();
      std::jthread([] { call(kLaunch, kProof - 2); }).join();
      during(kLaunch, [&] { close(); });
      EXPECT_TRUE(stand_in::calls_back(kLaunch));
      call(kLaunch, 1);
      EXPECT_FALSE(stand_in::calls_back(kLaunch)) << stacks << window;
    }
    EXPECT_EQ(ids_of_three_launches(), 3);
  }
}

TEST_F(Hooks, OfARareFunctionGoAtItsNextCallUnlessThreadsHaveMetAnywhere) {
  for (const bool have_met : {false, true}) {
    start();
    if (have_met) during(kLaunch, [] { std::jthread([] { call(kMemset, 1); }).join(); });
    close();
    call(kLaunch, kProof);
    EXPECT_FALSE(stand_in::calls_back(kLaunch));
    EXPECT_TRUE(stand_in::calls_back(kMemset));
    call(kMemset, 1);
    EXPECT_EQ(stand_in::calls_back(kMemset), have_met);
  }
}

TEST_F(Hooks, StayInAWindow) {
  start();
  call(kLaunch, 2 * kProof);
  EXPECT_TRUE(stand_in::calls_back(kLaunch));
}

TEST_F(Hooks, StayForGoodOnceTwoThreadsHaveMetInTheFunction) {
  start();
  during(kLaunch, [] { std::jthread([] { call(kLaunch, 1); }).join(); });
  for (int window = 0; window < 2; ++window) {
    open();
    close();
    call(kLaunch, 2 * kProof);
    EXPECT_TRUE(stand_in::calls_back(kLaunch));
  }
  call(kMemset, kProof);
  EXPECT_FALSE(stand_in::calls_back(kMemset));
}

TEST_F(Hooks, StayIfACallMayHaveBegunUnseen) {
  constexpr CUpti_CallbackId kQuery = CUPTI_DRIVER_TRACE_CBID_cuEventQuery;
  start();
  during(kQuery, [&] {
    close();
    std::jthread([] { call(kQuery, 2 * kProof); }).join();
  });
  EXPECT_EQ(ids_of_three_launches(), 3);
}

TEST_F(Hooks, TheFirstWindowClosesOnlyBetweenLaunches) {
  for (const auto& [api, stacks] : {std::pair("launch", true), {"launch", false}, {"none", false}}) {
    start({.api = api, .profiler_api = true, .stacks = stacks});
    std::atomic<int> launches{0}, cut{0};
    const auto launch_slowly = [&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        during(kLaunch, [&] {
          const bool traced = stand_in::is_enabled(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
          ++launches;
          usleep(5000);
          if (traced != stand_in::is_enabled(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) ++cut;
        });
      }
    };
    {
      const std::jthread one(launch_slowly), other(launch_slowly);
      while (launches < 3) usleep(100);
      close();
    }
    open();
    EXPECT_EQ(cut, 0) << api << stacks;
    EXPECT_EQ(sink->losses, 0);
  }
}

TEST_F(Hooks, ALaunchThatOutlastsThePatienceCountsAsLossIfAnotherWindowOpens) {
  start();
  during(kLaunch, [&] { std::jthread([&] { close(); }).join(); });
  EXPECT_EQ(sink->losses, 0);
  open();
  EXPECT_EQ(sink->losses, 1);
}

TEST_F(Hooks, ComeBackForAsLongAsItListensAndNothingIsRecorded) {
  start();
  close();
  call(kLaunch, kProof);
  EXPECT_EQ(heard, 0);
  tracer->listen(true);
  for (int i = 0; i < 2 * kProof; ++i) stand_in::launch_with("kernel", nullptr);
  call(CUPTI_DRIVER_TRACE_CBID_cuEventQuery, 5);
  EXPECT_EQ(heard, 2 * kProof);
  tracer->listen(false);
  call(kLaunch, 1);
  EXPECT_FALSE(stand_in::calls_back(kLaunch));
  EXPECT_EQ(ids_of_three_launches(), 3);
}

TEST_F(Hooks, TellOfWaitsOnlyOnThreadsThatLaunch) {
  start();
  std::jthread([this] {
    const auto wait = [] { during(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, [] { usleep(2000); }); };
    wait();
    EXPECT_EQ(waits_ns, 0);
    call(kLaunch, 1);
    wait();
    EXPECT_GE(waits_ns, 2'000'000);
  }).join();
}

TEST_F(Hooks, MigrationsStayOffIfToldToThoughStacksFollowTheirAllocation) {
  for (const std::string choice : {"auto", "off"}) {
    start({.unified_memory = choice});
    call(CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged, 1);
    EXPECT_EQ(stand_in::is_enabled(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER), choice == "auto");
  }
}

}  // namespace
}  // namespace gpuwork::capture
