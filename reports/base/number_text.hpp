// Numbers without units, as people read them.
#pragma once

#include <string>
#include <string_view>

namespace gpuwork {

/// "1,234,567"
std::string format_count(long long count);

/// A fraction as "0.15%", "4.2%" or "87%".
std::string format_percent(double fraction);

/// Three significant digits, without an exponent: "0.0412", "45.1", "3,052".
std::string format_number(double value);

/// "1 kernel", "2,000 kernels"
std::string counted(long long count, std::string_view noun);

}  // namespace gpuwork
