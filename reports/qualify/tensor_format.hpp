// The number format in which a row or a kernel uses the tensor cores, under its name in `limit_tensor`: "bf16".
#pragma once

#include <map>
#include <string>

#include "reports/model/benchmark.hpp"

namespace gpuwork {

/// Empty unless it is a row of `limit_tensor`.
std::string declared_tensor_format(const Benchmark& benchmark);

/// That of nine tenths of the counted operations. Empty if they are mixed, or the chip counts several formats as one.
std::string counted_tensor_format(const std::map<std::string, double>& counters);

/// "BF16 tensor"
std::string tensor_title(const std::string& format);

}  // namespace gpuwork
