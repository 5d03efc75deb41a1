// Dates as ISO 8601 text and as Unix time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpuwork {

/// "2026-03-01T12:00:00+01:00", also with a space for the "T" or with fractions of a second, which are dropped.
/// A date without a zone is taken as UTC. None for any other text.
std::optional<std::int64_t> parse_date_unix_ns(const std::string& text);

/// "2026-03-01T11:00:00Z"
std::string format_date(std::int64_t unix_ns);

}  // namespace gpuwork
