find_package(benchmark 1.7.1 REQUIRED)

# What needs no GPU: the builder and the plan of rows.
add_library(gpuwork_gbench_plan STATIC)
gpuwork_sources(gpuwork_gbench_plan plan)
target_link_libraries(gpuwork_gbench_plan PUBLIC benchmark::benchmark gpuwork_sampling)

add_library(gpuwork SHARED $<TARGET_OBJECTS:gpuwork_gbench_plan>)
add_library(gpuwork::gpuwork ALIAS gpuwork)
gpuwork_sources(gpuwork .)
target_include_directories(gpuwork PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/profiler/include>)
target_compile_features(gpuwork PUBLIC cxx_std_20)
target_link_libraries(gpuwork
  PUBLIC benchmark::benchmark CUDA::cudart_static
  PRIVATE gpuwork_capture gpuwork_rows)
# The program has a CUDA runtime of its own; neither may stand in for the other.
target_link_options(gpuwork PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)

add_library(gpuwork_main STATIC)
add_library(gpuwork::main ALIAS gpuwork_main)
gpuwork_sources(gpuwork_main main)
target_link_libraries(gpuwork_main PUBLIC gpuwork)
