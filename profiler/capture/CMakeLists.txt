add_library(gpuwork_capture_core STATIC)
gpuwork_sources(gpuwork_capture_core .)
target_include_directories(gpuwork_capture_core SYSTEM PUBLIC ${GPUWORK_CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpuwork_capture_core PUBLIC gpuwork_journal gpuwork_stacks ${CMAKE_DL_LIBS})
cmake_path(GET GPUWORK_CUPTI_LIBRARY PARENT_PATH cupti_folder)
set_source_files_properties(cupti_search.cpp PROPERTIES COMPILE_DEFINITIONS GPUWORK_CUPTI_FOLDER="${cupti_folder}")

# The library that other people's programs load. It carries its own C++ runtime, because theirs may be older, and it
# is never unloaded, because its thread and its exit handler outlive any dlclose.
add_library(gpuwork_capture SHARED)
gpuwork_sources(gpuwork_capture entry)
target_link_libraries(gpuwork_capture PRIVATE gpuwork_capture_core)
target_link_options(gpuwork_capture PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map,-z,nodelete,--gc-sections,--no-undefined)
