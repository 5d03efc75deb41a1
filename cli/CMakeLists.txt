find_package(CLI11 REQUIRED)

add_executable(gpuwork_cli)
gpuwork_sources(gpuwork_cli .)
target_link_libraries(gpuwork_cli PRIVATE gpuwork_runner CLI11::CLI11)
set_target_properties(gpuwork_cli PROPERTIES OUTPUT_NAME gpuwork)
