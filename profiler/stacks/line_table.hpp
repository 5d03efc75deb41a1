// Finds an instruction's line in a code object's table of lines.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpuwork::stacks {

/// `minor` is Python 3's version, and `offset` counts bytes from the first instruction. 0 if it has no line.
std::int64_t line_of_instruction(int minor, std::string_view table, std::int64_t first_line, std::int64_t offset);

}  // namespace gpuwork::stacks
