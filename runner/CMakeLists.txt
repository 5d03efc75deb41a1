add_library(gpuwork_runner STATIC)
gpuwork_sources(gpuwork_runner .)
target_link_libraries(gpuwork_runner PUBLIC gpuwork_reports)

# The build folder has the layout of an installation.
file(GLOB references CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/references/*)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gpuwork/references)
foreach(reference IN LISTS references)
  configure_file(${reference} ${PROJECT_BINARY_DIR}/share/gpuwork/references/ COPYONLY)
endforeach()
