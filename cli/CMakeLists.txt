find_package(CLI11 REQUIRED)

add_executable(gpuwork_cli)
gpuwork_sources(gpuwork_cli .)
target_link_libraries(gpuwork_cli PRIVATE gpuwork_runner CLI11::CLI11)
set_target_properties(gpuwork_cli PROPERTIES OUTPUT_NAME gpuwork)

# What the wheel puts on the PATH. It needs only the C library.
add_executable(gpuwork_launcher)
gpuwork_sources(gpuwork_launcher launcher)
target_link_options(gpuwork_launcher PRIVATE LINKER:--as-needed)
set_target_properties(gpuwork_launcher PROPERTIES
  OUTPUT_NAME gpuwork RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/launcher INSTALL_RPATH "")
