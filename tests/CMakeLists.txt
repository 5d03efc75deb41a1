find_package(GTest REQUIRED)
find_package(fmt REQUIRED)

add_library(gpuwork_test_support STATIC)
gpuwork_sources(gpuwork_test_support support)
target_link_libraries(gpuwork_test_support PUBLIC gpuwork_model GTest::gtest_main)
target_compile_options(gpuwork_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

# Makes the test program of FOLDER (`reports/io` gives `test_reports_io`), linked with the libraries that follow.
include(GoogleTest)
function(gpuwork_test folder)
  string(REPLACE "/" "_" target test_${folder})
  add_executable(${target})
  gpuwork_sources(${target} ${PROJECT_SOURCE_DIR}/tests/${folder})
  target_link_libraries(${target} PRIVATE gpuwork_test_support ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(folder MATCHES "^gpu")
    set(labels LABELS gpu RUN_SERIAL ON)
  elseif(folder MATCHES "^reports")
    set(labels LABELS reports)
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT GPUWORK_SOURCE=${PROJECT_SOURCE_DIR} TIMEOUT 600 ${labels})
endfunction()

file(GLOB report_folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} reports/*)
foreach(folder IN LISTS report_folders)
  gpuwork_test(${folder} gpuwork_reports)
endforeach()

# Only scripts/fuzz builds it. It is a target of every build, so that the linter knows its flags.
add_executable(fuzz_reader EXCLUDE_FROM_ALL)
gpuwork_sources(fuzz_reader fuzz)
target_link_libraries(fuzz_reader PRIVATE gpuwork_reports -fsanitize=fuzzer)

gpuwork_test(runner gpuwork_runner)
gpuwork_test(cli gpuwork_reports)
add_dependencies(test_cli gpuwork_cli)

set(GPUWORK_BROWSER_PYTHON "" CACHE FILEPATH "A Python with pytest and Playwright, for the tests in Chromium")
add_test(NAME browser COMMAND "${GPUWORK_BROWSER_PYTHON}" -m pytest -q -rs -p no:cacheprovider
  ${CMAKE_CURRENT_SOURCE_DIR}/browser)
set_tests_properties(browser PROPERTIES ENVIRONMENT GPUWORK_BUILD=${PROJECT_BINARY_DIR} LABELS browser TIMEOUT 600
  DISABLED $<NOT:$<BOOL:${GPUWORK_BROWSER_PYTHON}>>)

set(GPUWORK_TEST_PYTHON "" CACHE FILEPATH "A Python with pytest, pyarrow, DuckDB and Dask, for the tests of the package")
add_test(NAME python COMMAND "${GPUWORK_TEST_PYTHON}" -m pytest -q -rs -p no:cacheprovider
  ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(python PROPERTIES ENVIRONMENT GPUWORK_HOME=${PROJECT_BINARY_DIR} LABELS python TIMEOUT 600
  DISABLED $<NOT:$<BOOL:${GPUWORK_TEST_PYTHON}>>)

if(GPUWORK_HAS_CUDA)
  add_test(NAME Architectures.EverySupportedGpuCanRunTheShippedPtx COMMAND ${CMAKE_COMMAND}
    -DNVCC=${CMAKE_CUDA_COMPILER} "-DSHIPPED=${GPUWORK_ARCHITECTURES}" -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake)

  # dlopen finds a library that is already loaded by its name, so linking the stand-in is enough.
  add_library(stand_in_nvml SHARED)
  gpuwork_sources(stand_in_nvml profiler/machine/stand_in)
  set_target_properties(stand_in_nvml PROPERTIES
    OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_in)
  gpuwork_test(profiler/machine gpuwork_machine -Wl,--no-as-needed stand_in_nvml)
  gpuwork_test(profiler/counters gpuwork_counters_core)
  gpuwork_test(profiler/live gpuwork_live)
  gpuwork_test(profiler/probe gpuwork_runner)
  add_dependencies(test_profiler_probe gpuwork_cli gpuwork_probe stand_in_nvml)

  add_subdirectory(profiler/capture)
  add_subdirectory(profiler/stacks)
  add_subdirectory(profiler/python)
  gpuwork_test(profiler/sampling gpuwork_sampling)
  gpuwork_test(profiler/calibration gpuwork_calibration)
  gpuwork_test(profiler/gbench gpuwork_gbench_plan)
  add_dependencies(test_profiler_gbench gpuwork_cli gpuwork_workloads whole_api)

  add_subdirectory(programs)
  gpuwork_test(gpu gpuwork_reports)
  add_dependencies(test_gpu gpuwork_cli gpuwork_workloads guest known_traffic planted_changes slow_code
    troubled_benchmarks whole_api)

  find_package(benchmark REQUIRED)
  gpuwork_test(workloads benchmark::benchmark CUDA::cudart_static ${CMAKE_DL_LIBS})
  foreach(name cublaslt matmul spots)
    target_sources(test_workloads PRIVATE ${PROJECT_SOURCE_DIR}/workloads/tensor/${name}.cpp)
  endforeach()
  target_include_directories(test_workloads PRIVATE ${PROJECT_SOURCE_DIR}/profiler/include)
endif()
