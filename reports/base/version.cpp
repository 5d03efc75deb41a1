#include "reports/base/version.hpp"

namespace gpuwork {

const char* version() { return GPUWORK_VERSION; }

}  // namespace gpuwork
