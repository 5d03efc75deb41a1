# The installed folder. It bundles the libraries that a machine with only the driver and the toolkit would lack.
set(gpuwork_binaries gpuwork_cli)
foreach(target gpuwork gpuwork_capture gpuwork_counters gpuwork_probe gpuwork_python gpuwork_workloads)
  if(TARGET ${target})
    list(APPEND gpuwork_binaries ${target})
  endif()
endforeach()

# Everything that is installed, and no test.
add_custom_target(gpuwork_product)
add_dependencies(gpuwork_product ${gpuwork_binaries})
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Otherwise CMake pads their search paths with empty entries, which the loader takes for the current folder, and behind
# which CMake itself finds no library.
set_target_properties(${gpuwork_binaries} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
# libdw needs further libraries that are bundled, and only the older kind of search path is passed on to it.
foreach(target gpuwork gpuwork_cli gpuwork_probe gpuwork_python)
  if(TARGET ${target})
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endif()
endforeach()
install(TARGETS ${gpuwork_binaries} RUNTIME_DEPENDENCY_SET bundled
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)  # Otherwise CMake 4 warns of each library whose path is not normal.
endif()
# The C library and NVIDIA's are always the machine's own. So are the system's libstdc++ and zlib, because the driver
# and CUPTI may need newer ones than the build had.
install(RUNTIME_DEPENDENCY_SET bundled DESTINATION lib
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|rt|util)\\.so" "^lib(cuda|cupti|nvidia|nvperf|gpuwork)"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib[^.]*/lib(stdc\\+\\+|gcc_s|z)\\.so")

install(DIRECTORY references DESTINATION share/gpuwork)
if(SKBUILD)
  include(Wheel)
  return()
endif()
# The manual lies as in the checkout, so that its links and its commands work there too.
install(FILES README.md LICENSE NOTICE DESTINATION share/doc/gpuwork)
install(DIRECTORY docs examples references DESTINATION share/doc/gpuwork REGEX "/examples/[^/]*/build" EXCLUDE)
install(FILES cli/completion/gpuwork.bash DESTINATION share/bash-completion/completions RENAME gpuwork)
install(FILES cli/completion/gpuwork.zsh DESTINATION share/zsh/vendor-completions RENAME _gpuwork)

if(TARGET gpuwork_main)
  add_dependencies(gpuwork_product gpuwork_main)
  install(TARGETS gpuwork_main ARCHIVE DESTINATION lib)
  install(DIRECTORY profiler/include/gpuwork DESTINATION include)

  # Benchmarks are written against Google Benchmark's header, and must share one copy of its library with ours.
  find_package(benchmark REQUIRED)
  get_target_property(benchmark_include benchmark::benchmark INTERFACE_INCLUDE_DIRECTORIES)
  install(DIRECTORY ${benchmark_include}/benchmark DESTINATION include/gpuwork/bundled)

  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(gpuworkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  configure_file(cmake/gpuworkConfig.cmake.in gpuworkConfig.cmake @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/gpuworkConfig.cmake ${PROJECT_BINARY_DIR}/gpuworkConfigVersion.cmake
    DESTINATION lib/cmake/gpuwork)
endif()

include(Packages)
