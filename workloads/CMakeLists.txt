add_executable(gpuwork_workloads)
gpuwork_sources(gpuwork_workloads . support)
set_target_properties(gpuwork_workloads PROPERTIES OUTPUT_NAME gpuwork-workloads)

# As a library it is linked last, so its rows run last, and no other row meets a GPU that they have driven to its cap.
add_library(gpuwork_tensor STATIC)
gpuwork_sources(gpuwork_tensor tensor)
target_link_libraries(gpuwork_tensor PRIVATE gpuwork::gpuwork ${CMAKE_DL_LIBS})
target_compile_definitions(gpuwork_tensor PRIVATE GPUWORK_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")

target_link_libraries(gpuwork_workloads
  PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,gpuwork_tensor> gpuwork::main CUDA::cudart_static)
