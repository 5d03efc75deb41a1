// A run without its timeline as JSON: most of a report, and the form in which results go into the journal.
#pragma once

#include <string>
#include <string_view>

#include "reports/formats/json/json_fwd.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

struct JsonToken;

/// The report's `format_version`. Keys may be added without raising it.
inline constexpr int kReportVersion = 1;

std::string encode_document(const Run& run);

/// Throws InputError with the place of the fault.
Run decode_document(std::string_view json);
/// The same, with a name for it in errors.
Run decode_named_document(std::string_view json, const std::string& name);

/// Reads one of the document's members, within a larger object too. Any other key means nothing.
void read_document_member(const JsonToken& member, Run& run);

void to_json(Json& json, const Run& run);
void to_json(Json& json, const Host& value);
void to_json(Json& json, const Device& value);
void to_json(Json& json, const LaunchShape& shape);
void to_json(Json& json, const JobTotals& value);
void to_json(Json& json, const Frame& value);
void from_json(const Json& json, Frame& value);
void to_json(Json& json, const Work& work);
void from_json(const Json& json, Work& work);
Json param_value_json(const Param& param);

}  // namespace gpuwork
