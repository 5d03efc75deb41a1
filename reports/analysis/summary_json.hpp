// The summary as reports hold it and `show --format json` prints it.
#pragma once

#include "reports/analysis/summary.hpp"
#include "reports/json/writer.hpp"

namespace gpuwork {

void write_summary(JsonWriter& json, const Summary& summary);

}  // namespace gpuwork
