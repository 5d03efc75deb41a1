// A row as the package describes it.
#pragma once

#include "reports/formats/json/json_fwd.hpp"
#include "reports/model/benchmark.hpp"

namespace gpuwork::python {

/// From `workload`, and from `params`, an object of integers and texts.
Benchmark row_in(const Json& request);

}  // namespace gpuwork::python
