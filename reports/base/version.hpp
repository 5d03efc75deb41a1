// The release of gpuwork.
#pragma once

namespace gpuwork {

const char* version();

}  // namespace gpuwork
