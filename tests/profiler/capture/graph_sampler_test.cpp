// `--graphs sample`: which instance each launch gets, and how graphs are traced meanwhile.
#include "profiler/capture/graph_sampler.hpp"

#include <gmock/gmock.h>

#include <future>

#include "profiler/capture/mixed_graphs.hpp"
#include "tests/profiler/capture/kept_warnings.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <class Handle>
Handle handle(std::uintptr_t number) {
  return reinterpret_cast<Handle>(number);  // NOLINT(performance-no-int-to-ptr)
}

capture::Cupti stand_in_cupti() {
  setenv("GPUWORK_CUPTI", built_file("tests/stand_in/libstand_in_cupti.so").c_str(), 1);
  return capture::load_cupti();
}

/// A graph and its instance have one number, and its copy that plus kCopy.
class SamplingGraphs : public testing::Test {
 protected:
  static constexpr std::uintptr_t kCopy = 100'000;

  SamplingGraphs() { sampler.set_tracing(true); }

  void call(
      CUpti_CallbackId id, const auto& arguments, const std::function<void()>& inside = [] {}) {
    std::uint64_t data = 0;
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData callback{.callbackSite = CUPTI_API_ENTER,
                                .functionParams = &arguments,
                                .functionReturnValue = &result,
                                .correlationData = &data};
    sampler.on_call(id, callback);
    inside();
    callback.callbackSite = CUPTI_API_EXIT;
    sampler.on_call(id, callback);
  }
  void instantiate(std::uintptr_t graph, std::uint64_t flags = 0) {
    auto* instance = handle<CUgraphExec>(graph);
    call(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
         cuGraphInstantiateWithFlags_params{&instance, handle<CUgraph>(graph), flags}, [&] { EXPECT_TRUE(whole); });
  }
  void destroy(std::uintptr_t graph) {
    call(CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy, cuGraphExecDestroy_params{handle<CUgraphExec>(graph)});
  }
  /// Returns whether the copy ran.
  bool launch(
      std::uintptr_t graph, std::uintptr_t stream = 7, const std::function<void()>& inside = [] {}) {
    cuGraphLaunch_params arguments{handle<CUgraphExec>(graph), handle<CUstream>(stream)};
    call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, arguments, [&] {
      inside();
      EXPECT_EQ(arguments.hGraph, handle<CUgraphExec>(whole ? graph : graph + kCopy));
    });
    return arguments.hGraph != handle<CUgraphExec>(graph);
  }
  std::vector<int> picks_among(int replays, std::uintptr_t graph) {
    std::vector<int> picks;
    for (int replay = 0; replay < replays; ++replay) {
      if (launch(graph)) picks.push_back(replay);
    }
    return picks;
  }

  const capture::Cupti cupti = stand_in_cupti();
  const capture::ApiNames names{cupti, CUPTI_CB_DOMAIN_DRIVER_API};
  KeptWarnings warnings;
  std::atomic<bool> whole = true;
  bool driver_refuses = false;
  std::size_t nodes = 3;
  int copies = 0;
  capture::GraphSampler sampler{cupti,
                                names,
                                warnings,
                                {[&](CUcontext, CUgraph) { return nodes; },
                                 [&](CUcontext, CUgraph graph, std::uint64_t) {
                                   copies += driver_refuses ? 0 : 1;
                                   const auto number = reinterpret_cast<std::uintptr_t>(graph);
                                   return handle<CUgraphExec>(driver_refuses ? 0 : number + kCopy);
                                 },
                                 [&](CUcontext, CUgraphExec) { --copies; }},
                                [&](bool on) { whole = on; }};
};

TEST_F(SamplingGraphs, TheSecondReplayAndEverySixtyFirstRunTheCopy) {
  for (const std::uintptr_t graph : {1, 2}) instantiate(graph);
  for (const std::uintptr_t graph : {1, 2}) EXPECT_THAT(picks_among(130, graph), ElementsAre(1, 62, 123));
  EXPECT_THAT(picks_among(5, 3), ElementsAre()) << "it is older than the tracer";
  sampler.set_tracing(false);
  EXPECT_THAT(picks_among(130, 1), ElementsAre());
  for (const std::uintptr_t graph : {1, 2, 3}) destroy(graph);
  EXPECT_EQ(copies, 0);
  EXPECT_THAT(warnings.texts, ElementsAre());
}

TEST_F(SamplingGraphs, TheInstanceChangesOnlyBetweenLaunchesOnOneStream) {
  instantiate(1);
  std::string ran;
  for (const std::uintptr_t stream : {7, 8, 8, 9, 7, 7, 8}) ran += launch(1, stream) ? 'c' : 'o';
  EXPECT_EQ(ran, "oocccoo");
  instantiate(2);
  for (std::uintptr_t replay = 0; replay < 100; ++replay) EXPECT_FALSE(launch(2, 7 + replay % 2));
  EXPECT_THAT(warnings.texts, ElementsAre(HasSubstr("each replay is on another stream")));
}

TEST_F(SamplingGraphs, ACopyNeverRunsAfterItsGraphWasChanged) {
  for (const CUpti_CallbackId change :
       {CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2, CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2,
        CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams, CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled}) {
    instantiate(1);
    call(CUPTI_DRIVER_TRACE_CBID_cuGraphExecGetFlags, cuGraphExecGetFlags_params{handle<CUgraphExec>(1)});
    EXPECT_THAT(picks_among(2, 1), ElementsAre(1));
    call(change, cuGraphExecDestroy_params{handle<CUgraphExec>(1)});
    EXPECT_EQ(copies, 0);
    EXPECT_FALSE(launch(1, 8));
    EXPECT_THAT(picks_among(130, 1), ElementsAre());
  }
  EXPECT_THAT(warnings.texts, ElementsAre(HasSubstr("the program changes them")));
}

TEST_F(SamplingGraphs, EachReasonForHavingNoCopyIsNamed) {
  const auto expect_refusal = [&](std::uintptr_t graph, const char* reason, std::uint64_t flags = 0) {
    instantiate(graph, flags);
    EXPECT_THAT(picks_among(3, graph), ElementsAre()) << reason;
    EXPECT_THAT(std::exchange(warnings.texts, {}), ElementsAre(HasSubstr(reason)));
  };
  driver_refuses = true;
  expect_refusal(1, "CUDA allows no second instance");
  driver_refuses = false;
  nodes = capture::GraphSampler::kMostNodes;
  instantiate(2);
  nodes = 1;
  expect_refusal(3, "20,000 nodes");
  destroy(2);
  for (int graph = 0; graph < 100; ++graph) {
    instantiate(4);
    destroy(4);
  }
  expect_refusal(5, "before a second replay");
  expect_refusal(6, "the GPU may launch", CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
  EXPECT_EQ(copies, 0);
}

TEST_F(SamplingGraphs, NoOtherLaunchIsUnderWayWhileOneIsTracedByNode) {
  for (const std::uintptr_t graph : {1, 2}) instantiate(graph);
  launch(1);
  launch(2, 7, [&] { EXPECT_FALSE(launch(1)) << "the pick is put off"; });
  std::future<bool> other;
  EXPECT_TRUE(launch(1, 7, [&] {
    other = std::async(std::launch::async, [&] { return launch(2, 8); });
    EXPECT_EQ(other.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  }));
  EXPECT_FALSE(other.get());
}

TEST(MixedGraphs, AGraphThatWasTracedBothWaysGetsOneWarning) {
  KeptWarnings warnings;
  capture::MixedGraphs graphs;
  for (const std::uint32_t graph : {1, 2, 1, 2}) graphs.add(graph, graph == 1, warnings);
  EXPECT_THAT(warnings.texts, ElementsAre());
  for (int record = 0; record < 2; ++record) graphs.add(1, false, warnings);
  EXPECT_THAT(warnings.texts, ElementsAre(HasSubstr("both whole and by node")));
}

}  // namespace
}  // namespace gpuwork::test
