// Users' text made safe and short enough for each kind of output.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpuwork {

/// One line of valid UTF-8 that cannot steer a terminal: controls become "\n", "\x1b" or "\u202e".
std::string terminal_text(std::string_view text);

/// The same with Markdown's and HTML's marks escaped. Safe in a table's cell.
std::string markdown_text(std::string_view text);

/// One field, quoted where needed. An apostrophe goes before what a spreadsheet would take for a formula.
std::string csv_text(std::string_view text);

/// The terminal columns that the result of `terminal_text` takes.
std::size_t text_width(std::string_view text);

/// The result of `terminal_text` within `width` columns, with an ellipsis in the middle.
std::string elide(std::string_view text, std::size_t width);

/// A kernel's name without its return type and parameters. While it is wider than `width`, namespaces go, and then
/// template arguments, the deepest first. Safe for a terminal.
std::string short_kernel_name(std::string_view name, std::size_t width = 60);

/// "1,234,567"
std::string format_count(long long count);

/// A fraction as "0.15%", "4.2%" or "87%".
std::string format_percent(double fraction);

/// Three significant digits, without an exponent: "0.0412", "45.1", "3,052".
std::string format_number(double value);

/// "1 kernel", "2,000 kernels"
std::string counted(long long count, std::string_view noun);

}  // namespace gpuwork
