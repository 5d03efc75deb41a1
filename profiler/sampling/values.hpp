// The lists and ranges that `--set` takes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwork {

std::vector<std::string> split_at(std::string_view text, char separator);

/// "1,2,64Mi", "1Ki..64Mi:x4" or "100..500:+100"; a range without a step doubles. Throws InputError.
std::vector<std::int64_t> parse_values(std::string_view text);

}  // namespace gpuwork
