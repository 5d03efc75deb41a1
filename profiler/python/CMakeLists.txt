# Objects, so that the tests can link them with a stand-in for the CUDA runtime.
add_library(gpuwork_python_core OBJECT)
gpuwork_sources(gpuwork_python_core .)
target_link_libraries(gpuwork_python_core PUBLIC gpuwork_capture gpuwork_rows gpuwork_counters_core gpuwork_reports)

# What the Python package loads through ctypes. It knows nothing of CPython.
add_library(gpuwork_python SHARED)
target_link_libraries(gpuwork_python PRIVATE gpuwork_python_core)
# The framework has a CUDA runtime of its own; neither may stand in for the other.
target_link_options(gpuwork_python PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete,--as-needed,--no-undefined)
