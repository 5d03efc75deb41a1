// The qualification's keys in a summary's JSON.
#include "reports/formats/json/json.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {

GPUWORK_TO_JSON(Ceilings, memory_bytes_per_second, fp32_flops_per_second, fp64_flops_per_second, link_bytes_per_second,
                tensor_flops_per_second)
GPUWORK_TO_JSON(Roof, device, ceilings, theoretical)
GPUWORK_TO_JSON(Occupancy, theoretical, limited_by, blocks_per_sm, waves)

void to_json(Json& json, const KernelCause& cause) {
  json = json_object({{"cause", cause.cause},
                      GPUWORK_MEMBERS(cause.where, file, line, offset),
                      GPUWORK_MEMBERS(cause, share, most_gain, evidence)});
}

void to_json(Json& json, const SourceLine& line) {
  json = json_object({GPUWORK_MEMBERS(line, kernel, module), GPUWORK_MEMBERS(line.where, file, line, offset),
                      GPUWORK_MEMBERS(line, samples, share, stall, stalls)});
}

GPUWORK_TO_JSON(KernelRoofline, kernel, benchmark, device, shape, variant, time_ns, bound, reason, unit, share_of_limit,
                share_of_theoretical, bytes_per_second, flops_per_second, flops_per_byte, fp64, occupancy,
                achieved_occupancy, counted_launches, counters, instructions_counted, causes)
GPUWORK_TO_JSON(ReadingRange, min, median, max)
GPUWORK_TO_JSON(Conditions, device, readings, sm_clock_mhz, memory_clock_mhz, power_w, temperature_c, throttled)
GPUWORK_TO_JSON(Shortfall, device, what, text)

void to_json(Json& json, const Limit& limit) {
  json = json_object({{"name", limit.key},
                      {"device", limit.device},
                      {"peer", null_if_none(limit.peer)},
                      GPUWORK_MEMBERS(limit, unit, measured, theoretical),
                      {"share", limit.share()},
                      {"falls_short", limit.falls_short}});
}

void to_json(Json& json, const Soak& soak) {
  json = json_object({GPUWORK_MEMBERS(soak, device, seconds, rounds, wrong_rounds, first_ns, last_ns),
                      {"drift", soak.drift()},
                      GPUWORK_MEMBERS(soak, tensor_rounds, wrong_tensor_rounds, tensor_flops_per_second)});
}

void to_json(Json& json, const Qualification& qualification) {
  json = json_object({GPUWORK_MEMBERS(qualification, limits, shortfalls, conditions, soaks),
                      {"roofs", qualification.roofline.roofs},
                      {"roofline", qualification.roofline.kernels}});
}

}  // namespace gpuwork
