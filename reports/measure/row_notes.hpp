// What a row has said of itself in words. workloads/support/notes.hpp writes them, as the names of counters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/model/benchmark.hpp"

namespace gpuwork {

/// Why no process could measure it. Its times are then those of doing nothing.
std::optional<std::string> skip_reason(const Benchmark& benchmark);

/// Its own warnings and its reasons to skip, as sentences, each once.
std::vector<std::string> row_notes(const Benchmark& benchmark);

}  // namespace gpuwork
