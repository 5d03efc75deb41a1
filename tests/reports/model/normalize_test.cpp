#include "reports/model/normalize.hpp"

#include <gtest/gtest.h>

namespace gpuwork {
namespace {

TEST(Normalize, LinksWorkToTheRangeOfItsLaunchNotOfItsTime) {
  Timeline timeline{.threads = {{.process = 0, .id = 1}, {.process = 0, .id = 2}}};
  timeline.ranges.add({.start_ns = 20, .duration_ns = 10, .thread = 0});
  timeline.ranges.add({.start_ns = 0, .duration_ns = 100, .thread = 0});
  timeline.ranges.add({.start_ns = 50, .duration_ns = 90, .thread = 0, .scope = RangeScope::process});
  const auto launch = [&](Index thread, Ns at, Ns runs_at) {
    timeline.operations.add({.start_ns = runs_at, .call = timeline.calls.add({.start_ns = at, .thread = thread})});
  };
  launch(1, 60, 400);
  launch(1, 25, 300);
  launch(0, 25, 200);
  launch(0, 10, 25);
  normalize(timeline);

  EXPECT_EQ(timeline.operations.start_ns, (std::vector<Ns>{25, 200, 300, 400}));
  EXPECT_EQ(timeline.operations.call, (std::vector<Index>{0, 1, 2, 3}));
  EXPECT_EQ(timeline.operations.range, (std::vector<Index>{0, 1, kNone, 2}));
  EXPECT_EQ(timeline.ranges.parent, (std::vector<Index>{kNone, 0, kNone}));

  Timeline again = timeline;
  normalize(again);
  EXPECT_EQ(again, timeline);
}

}  // namespace
}  // namespace gpuwork
