// Works out when everything would happen, given what waits for what.
#pragma once

#include <vector>

#include "reports/explain/dependencies.hpp"

namespace gpuwork {

struct Schedule {
  std::vector<Ns> ends;  ///< Of the operations.
  Interval time;         ///< From the first launch to the end of the last operation or copy call.
};

Schedule replay(const Dependencies& graph);

}  // namespace gpuwork
