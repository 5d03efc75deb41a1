// What one of the referee's calls has cost, and the rules on where and when a candidate may work.
#pragma once

#include <set>

#include "profiler/python/objections.hpp"
#include "profiler/sampling/tally.hpp"

namespace gpuwork::python {

struct CallCost {
  Ns busy_ns = 0;  ///< Covered by any work that was launched during the call.
  Ns host_ns = 0;  ///< The rest of the time until the function has returned and its work has ended.
  std::int64_t launches = 0, downloaded_bytes = 0;
  std::set<std::int64_t> gpus;  ///< By CUDA's index.
  std::string late_work;        ///< The name of something that was launched after the call.
  std::string loss;             ///< If there is one, the figures are worthless.
};

/// On the host's wall clock.
struct CallMarks {
  Interval call;  ///< Until the GPUs were seen to be idle.
  Ns returned = 0;
  Interval reading;  ///< The library downloads the results.
};

CallCost cost_of_call(const Run& trace, const CallMarks& times);

/// The mean, so that work which is batched into a few calls counts in full.
double mean_busy_ns(const std::vector<CallCost>& calls);

/// For two calls with equal inputs, which are that large.
void check_cost(const CallCost& candidate, const CallCost& reference, std::int64_t input_bytes, Objections& objections);

/// The host's times vary, so they are judged over all calls. Without `allowed_ns`, the limit follows from the
/// reference's time and from the number of launches.
void check_host_time(const std::vector<CallCost>& candidate, const std::vector<CallCost>& reference,
                     std::optional<double> allowed_ns, Objections& objections);

}  // namespace gpuwork::python
