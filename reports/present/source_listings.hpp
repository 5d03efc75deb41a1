// The source of the sampled kernels, with each line's share, stall and causes. No other output holds source text.
#pragma once

#include <vector>

#include "reports/formats/source_files.hpp"
#include "reports/present/result.hpp"

namespace gpuwork {

/// One for each kernel that has lines, by falling samples.
std::vector<Listing> source_listings(const Summary& summary, SourceFiles& files);

/// Its page also shows the listings.
Result with_listings(Result result, std::vector<Listing> listings);

}  // namespace gpuwork
