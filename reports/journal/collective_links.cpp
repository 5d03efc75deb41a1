#include "reports/journal/collective_links.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "reports/base/lists.hpp"
#include "reports/model/call_kind.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork::journal {

void add_collectives(Timeline& timeline, std::vector<CalledCollective> called, std::size_t first_call,
                     std::size_t first_operation) {
  const Calls& calls = timeline.calls;
  const Operations& operations = timeline.operations;
  const std::vector<CallKind> kinds = call_kinds(timeline);
  std::vector<std::tuple<Index, Ns, Index>> launches;
  for (auto call = static_cast<Index>(first_call); call < std::ssize(calls); ++call) {
    if (kinds[calls.name[call]] == CallKind::launch)
      launches.emplace_back(calls.thread[call], calls.start_ns[call], call);
  }
  std::ranges::sort(launches);
  const std::vector<bool> communicates = transformed(timeline.works, is_communication);
  std::map<Index, Index> kernel_of_call;
  for (auto i = static_cast<Index>(first_operation); i < std::ssize(operations); ++i) {
    if (communicates[operations.work[i]]) kernel_of_call[operations.call[i]] = i;
  }
  const std::vector<Index> kernels = transformed(called, [&](const CalledCollective& each) -> Index {
    const auto next = std::ranges::lower_bound(launches, std::tuple(each.thread, each.row.start_ns, Index{0}));
    if (next == launches.end() || std::get<0>(*next) != each.thread) return kNone;
    return value_at(kernel_of_call, std::get<2>(*next)).value_or(kNone);
  });
  std::map<Index, std::int64_t> users;
  for (const Index kernel : kernels) ++users[kernel];
  for (std::size_t i = 0; i < called.size(); ++i) {
    Collectives::Row& row = called[i].row;
    if (const Index kernel = kernels[i]; kernel != kNone) {
      row.start_ns = operations.start_ns[kernel];
      row.duration_ns = operations.duration_ns[kernel];
      row.stream = operations.stream[kernel];
      if (users[kernel] > 1) row.bytes = kNone;
    }
    timeline.collectives.add(row);
  }
}

}  // namespace gpuwork::journal
