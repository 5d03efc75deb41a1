#include "reports/journal/links.hpp"

#include <algorithm>

namespace gpuwork::journal {

void CallLinks::add(std::int64_t correlation, Index call) {
  if (correlation != 0) calls_.emplace_back(correlation, call);
}

void CallLinks::seal(const Calls& calls) {
  const auto before = [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : calls.start_ns[a.second] < calls.start_ns[b.second];
  };
  if (!std::is_sorted(calls_.begin(), calls_.end(), before)) std::sort(calls_.begin(), calls_.end(), before);
  std::pair<std::int64_t, Index> outer;
  for (const auto& [correlation, call] : calls_) {
    if (correlation != outer.first) outer = {correlation, call};
    if (calls.start_ns[call] > calls.end_ns(outer.second)) ambiguous_.insert(correlation);
  }
  if (!ambiguous_.empty()) std::erase_if(calls_, [&](const auto& call) { return is_ambiguous(call.first); });
}

Index CallLinks::find(std::int64_t correlation) {
  const std::size_t next = last_found_ + 1;
  if (next < calls_.size() && calls_[next].first == correlation && calls_[last_found_].first != correlation) {
    return calls_[++last_found_].second;
  }
  const auto found =
      std::partition_point(calls_.begin(), calls_.end(), [&](const auto& call) { return call.first < correlation; });
  if (found == calls_.end() || found->first != correlation) return kNone;
  last_found_ = found - calls_.begin();
  return found->second;
}

}  // namespace gpuwork::journal
