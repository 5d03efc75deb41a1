// What the package can ask for. Each takes a request and gives a reply; entry.cpp lists them.
#pragma once

#include "profiler/python/callback.hpp"
#include "reports/formats/json/json_fwd.hpp"

namespace gpuwork::python {

/// Names a row, and says whether the supervisor's flags want it measured.
Json plan_row(const Json& request);
/// Times a function. The reply's `document` is a run with that one row.
Json measure(const Json& request, Callback call);
/// Tells the supervisor, if there is one, why a row has failed.
Json fail_row(const Json& request);

/// Times a candidate against a reference, and checks that it is fair. The reply has `reasons`, or else the times.
Json referee(const Json& request, Callback call);

Json begin_recording(const Json& request);
Json end_recording(const Json& request);

/// These take documents, which become one run, and need no GPU.
Json describe(const Json& request);
Json save(const Json& request);

}  // namespace gpuwork::python
