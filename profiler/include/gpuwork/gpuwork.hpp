// Everything that a benchmark program needs.
#pragma once

#include "gpuwork/builder.hpp"  // IWYU pragma: export
#include "gpuwork/cuda.hpp"     // IWYU pragma: export
#include "gpuwork/measure.hpp"  // IWYU pragma: export
