# Each NAME.cpp here is a program that shows a figure in the docs. Build one with `--target NAME`.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} EXCLUDE_FROM_ALL ${source})
  gpuwork_sources(${program})
  target_link_libraries(${program} PRIVATE gpuwork_reports)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
endforeach()
