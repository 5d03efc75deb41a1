// Turns a finished run into its report, and only then lets go of the journal.
#pragma once

#include "reports/analysis/summary.hpp"
#include "runner/journal_folder.hpp"

namespace gpuwork {

/// Throws InputError, and then keeps the journal and names it. An empty path writes nothing.
void save_report(const Run& run, const Summary& summary, const std::filesystem::path& path, JournalFolder& journal);

}  // namespace gpuwork
