// The causes and lines of the kernels that became slower or faster, in words.
#pragma once

#include <string>
#include <vector>

#include "reports/gate/source_changes.hpp"
#include "reports/present/table.hpp"

namespace gpuwork {

/// One for each cause. A kernel without any gets one for its lines.
std::vector<std::string> source_change_sentences(const std::vector<SourceChange>& changes);

/// The lines, also of the kernels that have a cause.
Table source_change_table(const std::vector<SourceChange>& changes);

}  // namespace gpuwork
