// Users' text made safe and short enough for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpuwork {

/// One line of valid UTF-8 that cannot steer a terminal: controls become "\n", "\x1b" or "\u202e".
std::string terminal_text(std::string_view text);

/// The terminal columns that the result of `terminal_text` takes.
std::size_t text_width(std::string_view text);

/// The result of `terminal_text` within `width` columns, with an ellipsis in the middle.
std::string elide(std::string_view text, std::size_t width);

}  // namespace gpuwork
