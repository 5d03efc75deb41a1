// The names of ranges, without what differs from one instance to the next.
#pragma once

#include <string>
#include <string_view>

namespace gpuwork {

/// Takes out the counters that PyTorch's `emit_nvtx` appends (", seq = 7, op_id = 12") and the addresses in the names
/// of Python's methods (" object at 0x7f40"). With them no two instances would share a name.
std::string stable_range_name(std::string_view text);

}  // namespace gpuwork
