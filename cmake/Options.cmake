# Build options, and the settings that every target shares.
option(GPUWORK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUWORK_WERROR "Treat compiler warnings as errors" OFF)
set(GPUWORK_CUDA AUTO CACHE STRING "Build the parts that need the CUDA toolkit: AUTO, ON or OFF")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder has the layout of an installation, so that programs find each other the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12.2)
  # Without it, <fmt/core.h> no longer declares fmt::format.
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
