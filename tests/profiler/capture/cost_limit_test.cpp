#include "profiler/capture/cost_limit.hpp"

#include <gtest/gtest.h>

#include "tests/profiler/capture/kept_warnings.hpp"

namespace gpuwork::capture {
namespace {

constexpr Ns kTickNs = 100'000'000;

/// What a job does in each tick for some seconds. It rests for `idle_ticks` after each.
struct Phase {
  int seconds = 1200, calls = 0;
  Ns waited_ns = 0;
  int idle_ticks = 0;
};

/// Its costs are shares of the time in which it ran.
struct LimitedJob {
  explicit LimitedJob(std::initializer_list<Phase> phases, double percent = 1) : limit(warnings, percent) {
    for (const Phase& phase : phases) {
      for (int tick = 0; tick < phase.seconds * 10; ++tick) run_tick(phase);
    }
    for (double* cost : {&tracing, &pauses, &listening}) *cost /= static_cast<double>(cpu_ns);
  }

  void run_tick(const Phase& phase) {
    const bool traced = limit.allows();
    if (traced) tracing += static_cast<double>(phase.calls * CostLimit::kCallNs);
    if (!traced && windows > 1) pauses += static_cast<double>(phase.calls * LastingCost::kCallNs);
    if (limit.listens()) listening += kTickNs;
    for (int i = 0; i < phase.calls && traced; ++i) limit.write(journal::Call{});
    for (int i = 0; i < phase.calls && (traced || limit.listens()); ++i) limit.hear(i == 0 ? phase.waited_ns : 0);
    cpu_ns += kTickNs;
    for (int i = 0; i <= phase.idle_ticks; ++i) limit.update(now_ns += kTickNs, cpu_ns);
    if (!traced && limit.allows()) ++windows;
  }

  test::KeptWarnings warnings;
  CostLimit limit;
  double tracing = 0, pauses = 0, listening = 0;
  int windows = 1;
  Ns now_ns = 0, cpu_ns = 0;
};

TEST(CostLimit, HoldsTracingAndItsPausesToTheirShareOfTheTimeInWhichTheProcessRuns) {
  for (const auto& [calls, idle_ticks] : {std::pair(100, 0), {200, 0}, {200, 1}}) {
    const LimitedJob job({Phase{.calls = calls, .idle_ticks = idle_ticks}});
    EXPECT_NEAR(job.tracing + job.pauses, 0.01, 0.0003) << calls;
    EXPECT_TRUE(job.warnings.texts.empty());
  }
  EXPECT_EQ(LimitedJob({Phase{.calls = 50}}).pauses, 0);
}

TEST(CostLimit, OpensNoSecondWindowIfItsLastingCostIsTooHighAndNamesALimitThatAllowsIt) {
  const LimitedJob job({{.calls = 1700}});
  EXPECT_EQ(job.windows, 1);
  EXPECT_LT(job.listening, 0.01);
  EXPECT_EQ(job.warnings.texts,
            std::vector<std::string>{
                "Tracing stayed off after its first window, in a process that makes so many calls that a second window "
                "would exceed --cost for good. To trace it, leave --cost out, or raise it to 7 or more."});
  const LimitedJob allowed({{.calls = 1700}}, 7);
  EXPECT_GT(allowed.windows, 10);
  EXPECT_NEAR(allowed.tracing + allowed.pauses, 0.07, 0.002);
  EXPECT_TRUE(LimitedJob({{.seconds = 60, .calls = 30'000}}, 50).warnings.texts.at(0).ends_with("leave --cost out."));
}

TEST(CostLimit, RefusesWithinSecondsThoughTheFirstWindowIsNotRepaid) {
  for (const double percent : {0.01, 1.0}) EXPECT_EQ(LimitedJob({{13, 4500}}, percent).warnings.texts.size(), 1);
}

TEST(CostLimit, JudgesTheJobAsItIsWhenTheSecondWindowIsDue) {
  EXPECT_EQ(LimitedJob({{1, 20'000}, {30, 100}, {600, 1700}}).windows, 1);
}

TEST(CostLimit, GoesOnTracingAJobThatMostlyWaitsForTheGpu) {
  const LimitedJob job({{.calls = 3000, .waited_ns = kTickNs * 6 / 10}});
  EXPECT_NEAR(job.tracing, 0.0025, 0.0003);
  EXPECT_TRUE(job.warnings.texts.empty());
  EXPECT_EQ(LimitedJob({{.calls = 3000, .waited_ns = kTickNs * 4 / 10}}).windows, 1);
}

TEST(CostLimit, DoesNotJudgeAJobByASecondInWhichItHardlyWaited) {
  const auto waiting = [](int seconds) { return Phase{seconds, 800, kTickNs * 7 / 10}; };
  for (int before = 20; before < 120; ++before) {
    const LimitedJob job({waiting(before), {1, 800}, waiting(120)});
    EXPECT_GT(job.windows, 1) << before;
    EXPECT_TRUE(job.warnings.texts.empty()) << before;
  }
}

TEST(CostLimit, DoesNotTakeALullForTheJobsPace) {
  for (int lull = 30; lull < 60; ++lull) {
    for (const int calls : {0, 2}) {
      EXPECT_EQ(LimitedJob({{1, 500}, {lull, calls}, {100, 1700}}).windows, 1) << lull << " " << calls;
    }
  }
}

TEST(CostLimit, ResumesOnceTheJobHasSlowedDown) {
  const LimitedJob job({{100, 1700}, {300, 100}});
  EXPECT_GT(job.windows, 1);
  EXPECT_EQ(job.warnings.texts.size(), 1);
}

TEST(CostLimit, WarnsOnceIfTheJobSpeedsUpWhenItIsTooLate) {
  const LimitedJob job({{100, 200}, {600, 1700}});
  ASSERT_EQ(job.warnings.texts.size(), 1);
  EXPECT_TRUE(job.warnings.texts[0].starts_with("--cost may have been exceeded"));
}

TEST(CostLimit, HoldsTracingToItsShareOfARunThatEndsBeforeADebtIsRepaid) {
  constexpr Ns kUsualNs = 100'000'000, kBetweenCallsNs = 50'000, kLoopNs = 1'000'000'000;
  for (Ns set_up = 1'000'000'000; set_up < 1'100'000'000; set_up += 10'000'000) {
    test::KeptWarnings sink;
    CostLimit limit(sink, 1);
    Ns tracing = 0;
    for (Ns now = 0, due = 0; now < set_up + kLoopNs; now += kBetweenCallsNs) {
      if (now >= due) {
        limit.update(now, now);
        due = now + limit.period_ns(kUsualNs);
      }
      if (now < set_up || !limit.allows()) continue;
      limit.write(journal::Call{});
      tracing += CostLimit::kCallNs;
    }
    EXPECT_GT(tracing, set_up / 100);
    EXPECT_LT(tracing, (set_up + kLoopNs) / 100) << set_up;
  }
}

TEST(CostLimit, AQuietStartUpDoesNotShortenTheFirstPause) {
  constexpr Ns kCalls = 2000;
  test::KeptWarnings sink;
  CostLimit limit(sink, 1);
  Ns now = 0;
  for (; now < 20 * kTickNs; now += kTickNs) limit.update(now, now);
  for (int i = 0; i < kCalls; ++i) limit.write(journal::Call{});
  const Ns closed = now;
  for (limit.update(now, now); !limit.allows(); limit.update(now, now)) {
    now += kTickNs;
    for (int i = 0; i < 200 && limit.listens(); ++i) limit.hear(0);
  }
  EXPECT_GE(static_cast<double>(now - closed) * CostLimit::kLeastPart / 100, kCalls * CostLimit::kCallNs);
}

TEST(CostLimit, AsksForNoMoreUpdatesThanUsualInALongRun) {
  test::KeptWarnings sink;
  CostLimit limit(sink, 1);
  limit.update(0, 0);
  limit.update(60'000'000'000, 0);
  EXPECT_TRUE(limit.allows());
  EXPECT_EQ(limit.period_ns(100'000'000), 100'000'000);
}

}  // namespace
}  // namespace gpuwork::capture
