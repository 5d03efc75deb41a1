// The data of the page's flame graph.
#pragma once

#include "reports/present/document.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

/// Nothing if no work has a stack. The chart takes its frames and works from the document's timeline.
void add_flame_graph(Document& document, const Run& run, const Summary& summary);

}  // namespace gpuwork
