// A timeline in the form that the page draws; web/timeline/data.d.ts describes it.
#pragma once

#include "reports/formats/json/json_fwd.hpp"
#include "reports/model/own_code.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// Every row of the timeline is given a track, and no two rows of a track overlap. `null` if there is nothing to draw.
Json timeline_data(const Run& run, const CodeBoundary& code);

}  // namespace gpuwork
