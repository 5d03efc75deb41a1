add_library(stand_in_runtime SHARED)
gpuwork_sources(stand_in_runtime runtime)
target_link_libraries(stand_in_runtime PRIVATE stand_in_cupti Threads::Threads)
set_target_properties(stand_in_runtime PROPERTIES
  OUTPUT_NAME cudart_stand_in LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_in)

gpuwork_test(profiler/stacks gpuwork_stacks gpuwork_reports)
add_dependencies(test_profiler_stacks gpuwork_cli gpuwork_capture stand_in_runtime)
target_compile_definitions(test_profiler_stacks PRIVATE
  GPUWORK_NVCC="${CMAKE_CUDA_COMPILER} -ccbin ${CMAKE_CXX_COMPILER}")

# The capture without the programs that belong beside it, so that a build for AddressSanitizer stays small.
add_library(capture_alone MODULE EXCLUDE_FROM_ALL)
gpuwork_sources(capture_alone ${PROJECT_SOURCE_DIR}/profiler/capture/entry)
target_link_libraries(capture_alone PRIVATE gpuwork_capture_core)
add_dependencies(capture_alone stand_in_runtime)
set_target_properties(capture_alone PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_in)
