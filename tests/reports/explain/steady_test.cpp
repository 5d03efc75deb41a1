// Phases, warm-up, the verdict and the tracer's own cost, on programs with known answers.
#include <gmock/gmock.h>

#include "reports/base/lists.hpp"
#include "reports/model/filter.hpp"
#include "reports/model/table.hpp"
#include "reports/model/work_kind.hpp"
#include "reports/render/output_format.hpp"
#include "tests/reports/explain/toy_program.hpp"

namespace gpuwork::test {
namespace {

using enum CopyKind;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
constexpr Ns kMs = 1000 * kUs;

void add_steps(
    ToyProgram& toy, int count, const std::function<Ns(int)>& ns = [](int) { return kMs; }) {
  for (int i = 0; i < count; ++i) {
    toy.kernel("first", 10 * kUs);
    toy.kernel("second", ns(i));
    toy.wait();
  }
}

std::string text_of(const ToyProgram& toy) {
  const auto run = toy.run();
  return render(result_of(run, summarize(run)));
}

std::vector<PhaseKind> kinds_of(const RunExplanation& explanation) {
  return transformed(explanation.phases, &RunPhase::kind);
}

TEST(Phases, LoadingWeightsIsStartUpAndGetsNoAdvice) {
  ToyProgram toy;
  toy.host(5000 * kMs);
  for (int i = 0; i < 20; ++i) toy.copy(HtoD, MemoryKind::pageable, 50 * kMB);
  toy.host(900 * kMs);
  add_steps(toy, 20);
  toy.host(100 * kMs);
  toy.copy(DtoH, MemoryKind::pinned, 4);
  const RunExplanation explanation = toy.explain();
  EXPECT_EQ(kinds_of(explanation), (std::vector{PhaseKind::startup, PhaseKind::steady, PhaseKind::end}));
  EXPECT_EQ(explanation.phases[0].cause, StartupCause::before_cuda);
  EXPECT_EQ(explanation.phases[0].cause_ns, 5000 * kMs);
  EXPECT_EQ(explanation.bottleneck->limit, Limiter::compute);
  EXPECT_TRUE(explanation.findings.empty() && explanation.hints.empty());
  EXPECT_TRUE(explanation.steady->devices.at(0).account.copies.empty());
  EXPECT_LT(explanation.steady->gaps.at(0).time.length(), 20 * kUs);
  // What was released stays of the whole run.
  EXPECT_GT(explanation.gaps.at(0).time.length(), 900 * kMs);
  EXPECT_GT(explanation.critical_path->length_ns, 1200 * kMs);
  EXPECT_THAT(text_of(toy), HasSubstr("Start-up is left out: 6.10 s, of which 5.00 s before the first CUDA call."));
}

TEST(Phases, TheTimeBeforeAWindowsFirstWorkIsAStepsOnlyIfTheProgramOpenedIt) {
  ToyProgram toy;
  add_steps(toy, 20);
  toy.host(1000 * kMs);
  add_steps(toy, 20);
  auto run = toy.run();
  const Ns closed = run.timeline.operations.end_ns(39), resumed = run.timeline.operations.start_ns[40];
  run.timeline.windows = {{0, 0, closed}, {0, resumed - 100 * kMs, run.timeline.operations.end_ns(79)}};
  for (const auto& [setting, longest_ms] : {std::pair("cost", 1), {"duration", 1}, {"range", 101}}) {
    run.settings = {{setting, "1"}};
    EXPECT_EQ(std::ranges::max(find_steps(run, {}).steps, {}, &Step::wall_ns).wall_ns / kMs, longest_ms) << setting;
  }
}

TEST(Phases, StepsDoNotSpeakForHeavyWorkBesideThem) {
  for (const bool before : {false, true}) {
    ToyProgram toy;
    if (before) toy.copy(HtoD, MemoryKind::pageable, 150 * kMB);
    add_steps(toy, 20);
    if (!before) toy.copy(DtoH, MemoryKind::pageable, 150 * kMB);
    const RunExplanation explanation = toy.explain();
    EXPECT_EQ(explanation.bottleneck->limit, Limiter::transfer);
    EXPECT_FALSE(explanation.bottleneck->of_steps);
    EXPECT_EQ(explanation.findings.at(0).rule, "pageable_copy");
    EXPECT_THAT(text_of(toy), Not(HasSubstr(" a step (")));
  }
}

TEST(Phases, CompilingAfterTheFirstStepsIsStartUp) {
  ToyProgram toy;
  add_steps(toy, 3);
  toy.host(20'000 * kMs);
  toy.kernel("compiled", kUs);
  add_steps(toy, 30);
  const RunExplanation explanation = toy.explain();
  EXPECT_EQ(explanation.phases.at(0).cause, StartupCause::host);
  EXPECT_LT(explanation.steady->devices.at(0).account.span_ns, 32 * kMs);
}

TEST(Phases, AStallWithNothingNewIsPartOfTheSteadyState) {
  ToyProgram toy;
  add_steps(toy, 3);
  toy.host(200 * kMs);
  add_steps(toy, 30);
  EXPECT_THAT(toy.explain().bottleneck->text, StartsWith("Limited by the host"));
}

TEST(Phases, TheClocksAreThoseOfTheSteadyState) {
  ToyProgram toy;
  toy.host(1000 * kMs);
  add_steps(toy, 20);
  for (const Ns time : {0, 300, 600, 1010}) toy.raw.timeline.telemetry.add({time * kMs, 0, time < 1000 ? 345 : 1980});
  const Summary summary = summarize(toy.run());
  EXPECT_EQ(summary.steady_conditions.at(0).sm_clock_mhz->median, 1980);
  EXPECT_EQ(summary.qualification.conditions.at(0).sm_clock_mhz->median, 345);
}

TEST(WarmUp, EndsAtACliffAndIsNoTrend) {
  const auto left_out = [](const std::function<Ns(int)>& ns) {
    ToyProgram toy;
    add_steps(toy, 24, ns);
    return toy.explain().steps.value().left_out;
  };
  EXPECT_EQ(left_out([](int i) { return i < 9 ? 2 * kMs : kMs; }), 9);
  EXPECT_EQ(left_out([](int i) { return i < 4 ? kMs : 3 * kMs; }), 4);
  EXPECT_EQ(left_out([](int i) { return (25 - i) * (25 - i) * 10 * kUs; }), 0);
  EXPECT_EQ(left_out([](int i) { return (Ns{100} * kUs) << (24 - i); }), 0);
  EXPECT_EQ(left_out([](int i) { return (i + 5) * kMs; }), 0);
}

TEST(JobSteps, BeginWhenEarlierWorkHasEnded) {
  ToyProgram toy;
  toy.kernel("old", 4 * kMs);
  toy.raw.timeline.operations.call[0] = kNone;
  toy.range("ProfilerStep#5", [&] { toy.kernel("new", 6 * kMs); });
  EXPECT_EQ(toy.explain().steps.value().metrics.at("idle_ns").median, kUs);
}

TEST(JobSteps, HaveNoCap) {
  ToyProgram toy;
  add_steps(toy, 100'100, [](int) { return 10 * kUs; });
  EXPECT_EQ(find_steps(toy.run(), {}).steps.size(), 100'100U);
}

TEST(Ranges, OwnWhatAutogradLaunchesForThem) {
  ToyProgram toy;
  for (int i = 0; i < 3; ++i) {
    toy.range("step", [&] {
      toy.kernel("forward", 10 * kUs);
      toy.on_thread(1);
      toy.range(i == 0 ? "step" : "MulBackward", [&] { toy.kernel("backward", 10 * kUs); });
      toy.on_thread(0);
    });
  }
  EXPECT_EQ(summarize(toy.run()).ranges.at(0).kernel_count, 6);
  auto run = toy.run();
  filter_run(run, {.ranges = {"step"}});
  EXPECT_EQ(run.timeline.operations.size(), 6U);
  toy.raw.timeline.threads[1].name = "loader";
  EXPECT_EQ(summarize(toy.run()).ranges.at(0).kernel_count, 4);
}

TEST(Verdicts, WeighTheHostsSideTogether) {
  ToyProgram toy;
  for (int i = 0; i < 10; ++i) {
    toy.host(3 * kMs);
    toy.copy(HtoD, MemoryKind::pageable, 16 * kMB);
    toy.kernel("work", 4 * kMs);
    toy.wait();
  }
  const Bottleneck verdict = toy.explain().bottleneck.value();
  EXPECT_EQ(verdict.time_ns.largest(), Limiter::compute);
  EXPECT_EQ(verdict.limit, Limiter::transfer);
  EXPECT_THAT(verdict.text, StartsWith("Limited by the host and copies: kernels run for only 39% of the steady state"));
}

TEST(Verdicts, TellCommunicationFromOtherKernels) {
  ToyProgram toy;
  for (int i = 0; i < 10; ++i) {
    toy.host(5 * kMs);
    toy.kernel("work", kMs);
    toy.kernel("ncclKernel_AllReduce", 4 * kMs);
    toy.copy(HtoD, MemoryKind::pageable, 5 * kMB);
    toy.wait();
  }
  EXPECT_THAT(toy.explain().bottleneck->text,
              StartsWith("Limited by the host and communication: kernels that do not communicate run for only 9"));
}

TEST(Savings, AreNoShareOfTheTimeBetweenChosenRanges) {
  const auto saving_with = [](Ns pause) {
    ToyProgram toy;
    for (int i = 0; i < 3; ++i) {
      toy.range("part", [&] {
        for (int step = 0; step < 10; ++step) {
          toy.copy(HtoD, MemoryKind::pageable, 16 * kMB);
          toy.kernel("work", kMs);
          toy.wait();
        }
      });
      toy.host(pause);
    }
    auto run = toy.run();
    filter_run(run, {.ranges = {"part"}});
    return summarize(run).explanation.findings.at(0).traced;
  };
  const Saving close = saving_with(0), apart = saving_with(20 * kMs);
  EXPECT_GT(close.share, 0.5);
  EXPECT_NEAR(apart.share, close.share, 0.02);
  EXPECT_NEAR(apart.step_share, close.step_share, 0.02);
}

TEST(Verdicts, ReadingAFlagIsNoTransfer) {
  ToyProgram toy;
  for (int i = 0; i < 40; ++i) {
    toy.kernel("sweep", kUs);
    toy.copy(DtoH, MemoryKind::pageable, 4);
  }
  EXPECT_NE(toy.explain().bottleneck->limit, Limiter::transfer);
}

TEST(Verdicts, NameHostFunctions) {
  ToyProgram toy;
  for (int i = 0; i < 30; ++i) {
    toy.kernel("work", kUs);
    toy.call("cudaLaunchHostFunc", 2 * kUs);
    toy.hold(5 * kMs);
  }
  const RunExplanation explanation = toy.explain();
  EXPECT_THAT(explanation.bottleneck->text, HasSubstr("host functions"));
  EXPECT_TRUE(explanation.findings.empty());
}

TEST(Communication, IsToldByTheFunctionsName) {
  for (const char* name :
       {"void deep_ep::internode::dispatch<false, 8>(int*)", "deep_ep::intranode::combine<__nv_bfloat16>",
        "void vllm::cross_device_reduce_1stage<half, 8>(int)", "nvshmemi_proxy_rma_entrypoint",
        "void (anonymous namespace)::multimem_all_reduce_kernel<float>(int)", "ncclDevKernel_AllGather"}) {
    EXPECT_TRUE(is_communication({.name = name})) << name;
  }
  for (const char* name :
       {"flash_fwd_splitkv_combine_kernel<Traits>", "deep_ep::layout::get_dispatch_layout<256>",
        "sm90_gemm_allreduce_fused", "void softmax<AllReduce<float>>(float*)", "moe_dispatch_tokens"}) {
    EXPECT_FALSE(is_communication({.name = name})) << name;
  }
}

TEST(Tracer, ItsRatesAreTheMachinesOrAssumed) {
  ToyProgram toy;
  for (int i = 0; i < 400; ++i) {
    toy.kernel(i % 20 == 0 ? "first" : "rest", kUs);
    toy.host(15 * kUs);
  }
  EXPECT_THAT(text_of(toy), HasSubstr("by assumed rates"));
  toy.raw.devices[0].attributes.insert({{"tracer_call_ns", 1000}, {"tracer_spaced_call_ns", 5000}});
  const RunExplanation explanation = toy.explain();
  EXPECT_EQ(explanation.steps->metrics.at("wall_ns").median, 400 * kUs);
  EXPECT_EQ(explanation.steps->untraced_wall_ns, 300 * kUs);
  const TimeAccount& account = explanation.steady->devices.at(0).account;
  EXPECT_NEAR(account.idle_ns[IdleCause::tracing], 0.25 * static_cast<double>(account.span_ns), 10 * kUs);
  EXPECT_EQ(account.idle_ns.total(), account.split_ns.idle);
  EXPECT_EQ(explanation.devices[0].account.idle_ns[IdleCause::tracing], 0);
  const Finding& graph = explanation.findings.at(0);
  EXPECT_LT(graph.untraced->per_step_ns, graph.traced.per_step_ns);
  EXPECT_THAT(text_of(toy), HasSubstr("by this machine's rates"));
}

TEST(Savings, OfAFewStepsAreGivenInAll) {
  const auto text_with_every = [](int nth) {
    ToyProgram toy;
    for (int step = 1; step <= 60; ++step) {
      toy.kernel("first", 100 * kUs);
      toy.kernel("narrow", step % nth == 0 ? 1000 * kMs : 10 * kUs, 0, 25);
      toy.kernel("last", 100 * kUs);
      toy.wait();
    }
    return text_of(toy);
  };
  EXPECT_THAT(text_with_every(40), HasSubstr("Launch more blocks; it saves at most 750 ms in all ("));
  EXPECT_THAT(text_with_every(1), HasSubstr("Launch more blocks; it saves at most 750 ms a step ("));
}

TEST(Savings, AStepsShareLeavesOutAStartUpBetweenSteps) {
  ToyProgram toy;
  for (int step = 0; step < 60; ++step) {
    if (step == 45) {
      toy.host(50'000 * kUs);
      for (const char* name : {"a", "b", "c", "d", "e", "f", "g"}) toy.kernel(name, kUs);
      toy.wait();
    }
    toy.kernel("first", 50 * kUs);
    toy.kernel("second", 50 * kUs);
    toy.read();
  }
  const RunExplanation explanation = toy.explain();
  ASSERT_EQ(std::ranges::count(explanation.phases, PhaseKind::steady, &RunPhase::kind), 2);
  const Saving& saving = explanation.findings.at(0).saving();
  EXPECT_NEAR(saving.step_share, saving.share, 0.1 * saving.share);
}

TEST(Tracer, ALaunchThatWaitsForCuptisFlushIsNoSlowerUntraced) {
  const auto saving_per_step = [](bool held, bool flushes) {
    ToyProgram toy;
    Timeline& timeline = toy.raw.timeline;
    timeline.threads.push_back({.process = 0, .id = 3});
    for (int i = 0; i < 400; ++i) {
      toy.kernel(i % 20 == 0 ? "first" : "rest", kUs);
      if (!held || i % 20 != 7) continue;
      timeline.calls.duration_ns.back() += 30 * kUs;
      timeline.operations.start_ns.back() += 30 * kUs;
      toy.host(30 * kUs);
      const Index name = Interner(timeline.names)(std::string("buffer flush"));
      if (flushes) timeline.overheads.add({timeline.calls.start_ns.back() - 5 * kUs, 35 * kUs, name, 2});
    }
    return static_cast<double>(toy.explain().findings.at(0).saving().per_step_ns.value_or(0));
  };
  EXPECT_NEAR(saving_per_step(true, true), saving_per_step(false, false), kUs);
  EXPECT_NEAR(saving_per_step(true, false), saving_per_step(false, false) + 30 * kUs, 2 * kUs);
}

}  // namespace
}  // namespace gpuwork::test
