// Launches of the kernels that fill a matrix and add one up, whatever its format.
#pragma once

#include "workloads/tensor/encoding.hpp"

namespace gpuwork::workloads {

void launch_fill_random(cudaStream_t stream, RandomWords pattern, std::uint64_t* words, std::int64_t n);

/// Adds the words to `sum`, modulo 2^64.
void launch_add_words(cudaStream_t stream, const std::uint64_t* words, std::int64_t n, std::uint64_t* sum);

}  // namespace gpuwork::workloads
