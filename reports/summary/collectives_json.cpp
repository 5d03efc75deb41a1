// The summary's keys on collectives.
#include "reports/formats/json/json.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {

GPUWORK_TO_JSON(CollectiveTotal, group, members, kind, ranks, traced_ranks, count, bytes, time_ns, waiting_ns,
                algorithm_bytes_per_second, bus_bytes_per_second)
GPUWORK_TO_JSON(MissedCollective, group, members, kind, sequence, absent_ranks, waiting_ranks, waited_ns,
                held_elsewhere)

void to_json(Json& json, const JobCollectives& value) {
  json = json_object({{"collectives", value.totals}, {"missed_collectives", value.missed}});
}

}  // namespace gpuwork
