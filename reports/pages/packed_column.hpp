// A column of integers as short text, which web/packed_column.js reads.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "reports/json/writer.hpp"

namespace gpuwork {

/// Without padding, which browsers do not need.
std::string base64_text(std::string_view bytes);

/// Writes {length, differences, packed}: zigzag varints, deflated, in base64. Times and positions, which grow
/// slowly, are far smaller as `differences` from the value before.
void write_packed_column(JsonWriter& json, std::span<const std::int64_t> values, bool differences);

}  // namespace gpuwork
