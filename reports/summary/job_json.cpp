#include "reports/summary/job_json.hpp"

#include "reports/formats/json/json.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {

GPUWORK_TO_JSON(OddRank, rank, figure, ns, usual_ns, peers)

void to_json(Json& json, const RankSummary& rank) {
  Json steps;
  if (rank.steps)
    steps = json_object({GPUWORK_MEMBERS(*rank.steps, source, range, count, left_out, metrics, untraced_wall_ns)});
  json = json_object({GPUWORK_MEMBERS(rank, rank, host, complete, waited_ns, held_up_ns, step_compute_ns),
                      {"steps", std::move(steps)},
                      {"verdict", rank.bottleneck},
                      GPUWORK_MEMBERS(rank, findings, replay)});
}

Json job_json(const JobSummary& job) {
  Json::array_t kernels;
  for (const auto& [name, total] : job.kernels)
    kernels.push_back(json_object({{"name", name}, GPUWORK_MEMBERS(total, count, total_ns, min_ns, max_ns, scaled)}));
  Json devices = job.devices, balance = job.balance;
  for (Json& device : devices) device.erase("live");
  if (job.balance) {
    for (const char* key : {"any_busy_ns", "all_busy_ns"}) balance.erase(key);
  }
  return json_object({{"complete", job.outline.complete()},
                      GPUWORK_MEMBERS(job.outline, loss, warnings),
                      {"clocks", job.clocks},
                      {"devices", std::move(devices)},
                      {"kernels", std::move(kernels)},
                      {"balance", std::move(balance)},
                      members_of(job.collectives),
                      GPUWORK_MEMBERS(job, stuck, whole_job, late_rank, odd_ranks, ranks)});
}

}  // namespace gpuwork
