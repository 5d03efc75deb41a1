add_library(gpuwork_live STATIC)
gpuwork_sources(gpuwork_live .)
target_link_libraries(gpuwork_live PUBLIC gpuwork_counters_core gpuwork_machine)
