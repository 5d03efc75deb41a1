# Needs neither CUDA nor Google Benchmark.
add_library(gpuwork_sampling STATIC)
gpuwork_sources(gpuwork_sampling .)
target_include_directories(gpuwork_sampling PUBLIC ../include)
target_link_libraries(gpuwork_sampling PUBLIC gpuwork_formats_json gpuwork_journal_reader gpuwork_measure
  ${CMAKE_DL_LIBS})

add_library(gpuwork_sampling_cuda STATIC)
gpuwork_sources(gpuwork_sampling_cuda cuda)
target_link_libraries(gpuwork_sampling_cuda PUBLIC gpuwork_sampling gpuwork_machine CUDA::cudart_static)
