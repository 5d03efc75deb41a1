// The name of a host's processor.
#pragma once

#include <istream>
#include <string>

namespace gpuwork {

/// From the text of /proc/cpuinfo. Arm's kernels give no name, so there it is the maker's and the part's numbers of
/// each kind of core: "implementer 0x41 part 0xd4f". Empty if it has neither.
std::string cpu_model_in(std::istream& cpuinfo);

}  // namespace gpuwork
