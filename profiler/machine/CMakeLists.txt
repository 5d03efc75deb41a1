add_library(gpuwork_machine STATIC)
gpuwork_sources(gpuwork_machine .)
target_link_libraries(gpuwork_machine PUBLIC gpuwork_model CUDA::cudart_static ${CMAKE_DL_LIBS})
