add_library(gpuwork_stacks STATIC)
gpuwork_sources(gpuwork_stacks .)
target_link_libraries(gpuwork_stacks PUBLIC gpuwork_journal ${CMAKE_DL_LIBS})
