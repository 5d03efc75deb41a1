// The summary as reports hold it and `show --format json` prints it.
#pragma once

#include "reports/formats/json/json_fwd.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

Json summary_json(const Summary& summary);

/// Its parts. The explanation's keys stand among the summary's own.
void to_json(Json& json, const TimeSplit& value);
void to_json(Json& json, const LiveUse& value);
void to_json(Json& json, const DeviceSummary& value);
void to_json(Json& json, const KernelSummary& value);
void to_json(Json& json, const ClockAgreement& value);
void to_json(Json& json, const Bottleneck& value);
void to_json(Json& json, const StepFigure& value);
void to_json(Json& json, const Finding& finding);
void to_json(Json& json, const ReplayScope& scope);
void to_json(Json& json, const Balance& balance);
void to_json(Json& json, const CodeLine& where);
void to_json(Json& json, const Gap& gap);
void to_json(Json& json, const Conditions& value);
void to_json(Json& json, const SteadyState& value);
void to_json(Json& json, const KernelCause& cause);
void to_json(Json& json, const SourceLine& line);
void to_json(Json& json, const Qualification& qualification);
void to_json(Json& json, const RunExplanation& explanation);
void to_json(Json& json, const JobCollectives& value);

}  // namespace gpuwork
