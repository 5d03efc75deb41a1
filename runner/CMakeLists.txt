add_library(gpuwork_runner STATIC)
gpuwork_sources(gpuwork_runner .)
target_link_libraries(gpuwork_runner PUBLIC gpuwork_reports)
