# CUDA programs that the GPU tests and the benchmarks run.
function(gpuwork_test_program name)
  add_executable(${name} ${name}.cu)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/profiler/include)
  target_link_libraries(${name} PRIVATE CUDA::cudart_static ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

gpuwork_test_program(guest)
target_compile_options(guest PRIVATE -g)
gpuwork_test_program(known_traffic)
gpuwork_test_program(troubled_benchmarks gpuwork::main)
gpuwork_test_program(planted_changes gpuwork::main)
gpuwork_test_program(whole_api gpuwork::gpuwork)
