#include "reports/formats/perfetto_profile.hpp"

#include <fmt/core.h>

#include <utility>

#include "reports/formats/json/json.hpp"

namespace gpuwork {

void TrackProfile::add(Ns time_ns, Index stack) {
  std::vector<Index> unwritten;
  for (Index at = stack; at != kNone && written_.insert(at).second; at = captions_->parent(at)) unwritten.push_back(at);
  for (; !unwritten.empty(); unwritten.pop_back()) {
    const Index node = unwritten.back(), parent = captions_->parent(node);
    nodes_ += fmt::format(R"(,{{"id":{},{}"callFrame":{{"functionName":{}}}}})", node + 1,
                          parent == kNone ? "" : fmt::format(R"("parent":{},)", parent + 1),
                          json_text(captions_->of(node), JsonLayout::one_line));
  }
  const std::int64_t time_us = (time_ns + 999) / 1000;
  samples_ += fmt::format(",{}", stack + 1);
  steps_us_ += fmt::format(",{}", time_us - std::exchange(last_us_, time_us));
}

std::string TrackProfile::take_chunk() {
  const auto take = [](std::string& values) { return std::exchange(values, {}).erase(0, 1); };
  return fmt::format(R"({{"cpuProfile":{{"nodes":[{}],"samples":[{}]}},"timeDeltas":[{}]}})", take(nodes_),
                     take(samples_), take(steps_us_));
}

}  // namespace gpuwork
