// Small facts about rows and GPUs that the parts of this folder share.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "reports/model/run.hpp"

namespace gpuwork {

/// 0 or empty if the row has no such parameter.
std::int64_t integer_param(const Benchmark& benchmark, std::string_view name);
std::string word_param(const Benchmark& benchmark, std::string_view name);

std::optional<double> counter_in(const std::map<std::string, double>& counters, const std::string& name,
                                 double scale = 1);

/// Enough to find it in a rack: "GPU 1 (0000:3b:00.0 on node7)".
std::string gpu_location(const Device& device);

}  // namespace gpuwork
