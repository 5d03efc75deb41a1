#include "reports/journal/allocation_pairs.hpp"

#include <algorithm>
#include <map>

namespace gpuwork::journal {

void pair_allocations(std::vector<Allocation> events,
                      const std::function<void(const Allocation& made, const Allocation& event)>& visit) {
  std::ranges::stable_sort(events, {}, [](const Allocation& event) { return event.time.unix_ns; });
  std::multimap<std::int64_t, Allocation> live;
  for (const Allocation& event : events) {
    if (!event.released) {
      visit(live.emplace(event.address, event)->second, event);
    } else if (event.address == 0) {
      std::erase_if(live, [&](const auto& entry) {
        if (entry.second.context != event.context) return false;
        visit(entry.second, event);
        return true;
      });
    } else if (const auto made = live.extract(event.address)) {
      visit(made.mapped(), event);
    }
  }
}

}  // namespace gpuwork::journal
