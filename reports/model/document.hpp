// A run without its timeline as JSON text: the form in which a measured process hands its results to the journal.
#pragma once

#include <string>
#include <string_view>

#include "reports/model/run.hpp"

namespace gpuwork {

std::string encode_document(const Run& run);

/// Throws InputError with the place of the fault.
Run decode_document(std::string_view json);

}  // namespace gpuwork
