add_library(gpuwork_counters_core STATIC)
gpuwork_sources(gpuwork_counters_core .)
target_link_libraries(gpuwork_counters_core PUBLIC gpuwork_capture_core)

# Injected in place of the capture's library, in a pass of its own, and linked like it for the same reasons.
add_library(gpuwork_counters SHARED)
gpuwork_sources(gpuwork_counters entry)
target_link_libraries(gpuwork_counters PRIVATE gpuwork_counters_core)
target_link_options(gpuwork_counters PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map,-z,nodelete,--gc-sections,--no-undefined)
