// Numbers with units, as people write and read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpuwork {

/// "4096", "50_000", "1e6", "64Mi", "200k", "1.5GiB". Throws InputError unless the value is a whole 64-bit number.
std::int64_t parse_count(std::string_view text);

/// "250ns", "40us", "1.5ms", "2s", "10m", "1h"; a bare number is seconds. Throws InputError.
std::int64_t parse_duration_ns(std::string_view text);

/// Three significant digits: "812 ns", "1.57 us", "234 ms".
std::string format_duration(double ns);
inline std::string format_ns(std::int64_t ns) { return format_duration(static_cast<double>(ns)); }

/// "512 B", "200 kB", "64 MiB": binary units where the size is a whole number of them, else decimal ones.
std::string format_bytes(std::int64_t bytes);

}  // namespace gpuwork
