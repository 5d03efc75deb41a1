add_executable(gpuwork_workloads)
gpuwork_sources(gpuwork_workloads . support)
target_link_libraries(gpuwork_workloads PRIVATE gpuwork::main CUDA::cudart_static)
set_target_properties(gpuwork_workloads PROPERTIES OUTPUT_NAME gpuwork-workloads)
