add_library(stand_in_cupti SHARED)
gpuwork_sources(stand_in_cupti stand_in)
target_include_directories(stand_in_cupti SYSTEM PUBLIC ${GPUWORK_CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(stand_in_cupti PRIVATE GPUWORK_REAL_CUPTI="${GPUWORK_CUPTI_LIBRARY}")
target_link_libraries(stand_in_cupti PUBLIC ${CMAKE_DL_LIBS})
set_target_properties(stand_in_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_in)

# In a folder of its own, so that nothing takes it for the driver but the guest, which loads it by its path.
add_library(stand_in_driver SHARED)
gpuwork_sources(stand_in_driver stand_in_driver)
target_link_libraries(stand_in_driver PRIVATE stand_in_cupti)
set_target_properties(stand_in_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_in_driver)

add_executable(stand_in_guest)
gpuwork_sources(stand_in_guest guest)
target_link_libraries(stand_in_guest PRIVATE stand_in_cupti gpuwork_journal)
target_compile_definitions(stand_in_guest PRIVATE GPUWORK_STAND_IN_DRIVER="$<TARGET_FILE:stand_in_driver>")
add_dependencies(stand_in_guest stand_in_driver)

add_executable(payload_guest)
gpuwork_sources(payload_guest payload_guest)
target_include_directories(payload_guest SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(payload_guest PRIVATE ${CMAKE_DL_LIBS})

add_executable(nccl_guest)
gpuwork_sources(nccl_guest nccl_guest)
target_link_libraries(nccl_guest PRIVATE stand_in_cupti)

add_library(fixture_recorder MODULE EXCLUDE_FROM_ALL)
gpuwork_sources(fixture_recorder fixture_recorder)
target_include_directories(fixture_recorder SYSTEM PRIVATE ${GPUWORK_CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(fixture_recorder PRIVATE ${GPUWORK_CUPTI_LIBRARY})
set_target_properties(stand_in_guest payload_guest nccl_guest fixture_recorder PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

gpuwork_test(profiler/capture gpuwork_counters_core gpuwork_sampling gpuwork_reports stand_in_cupti)
add_dependencies(test_profiler_capture gpuwork_cli gpuwork_capture gpuwork_workloads stand_in_guest stand_in_nvml
  payload_guest nccl_guest)
target_compile_definitions(test_profiler_capture PRIVATE
  GPUWORK_NVCC="${CMAKE_CUDA_COMPILER} -ccbin ${CMAKE_CXX_COMPILER}"
  GPUWORK_COMPILE_WITH_NVTX="${CMAKE_CXX_COMPILER} -I$<JOIN:${CUDAToolkit_INCLUDE_DIRS}, -I>")

# The tests of the capture's threads alone, so that a build for ThreadSanitizer need not be a build of everything.
add_executable(test_capture_threads EXCLUDE_FROM_ALL capture_test.cpp hooks_test.cpp)
gpuwork_sources(test_capture_threads)
target_link_libraries(test_capture_threads PRIVATE
  gpuwork_test_support gpuwork_capture_core gpuwork_sampling gpuwork_formats stand_in_cupti)
set_target_properties(test_capture_threads PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
