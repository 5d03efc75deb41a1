// A kernel's name, short enough to read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpuwork {

/// A kernel's name without its return type and parameters. While it is wider than `width`, namespaces go, and then
/// template arguments, the deepest first. Safe for a terminal.
std::string short_kernel_name(std::string_view name, std::size_t width = 60);

}  // namespace gpuwork
