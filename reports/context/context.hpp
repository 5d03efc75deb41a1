// What surrounds a run: the host, the git commit of the current folder, and the user's labels.
#pragma once

#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

Host describe_host();

/// A run that has nothing but these facts. `labels` are KEY=VALUE; throws InputError for one that is not.
Run describe_context(const std::string& source, const std::vector<std::string>& command,
                     const std::vector<std::string>& labels);

}  // namespace gpuwork
