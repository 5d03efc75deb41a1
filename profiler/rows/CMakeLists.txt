add_library(gpuwork_rows STATIC)
gpuwork_sources(gpuwork_rows .)
target_link_libraries(gpuwork_rows PUBLIC gpuwork_sampling_cuda)
