# The package's library with a stand-in for the CUDA runtime, in a folder that GPUWORK_HOME can name. Its tests are
# in tests/python.
set(home ${PROJECT_BINARY_DIR}/tests/stand_in_home)
file(MAKE_DIRECTORY ${home})
file(CREATE_LINK ../../bin ${home}/bin SYMBOLIC)

add_library(stand_in_python SHARED)
gpuwork_sources(stand_in_python .)
target_link_libraries(stand_in_python PRIVATE gpuwork_python_core stand_in_cupti)
target_link_options(stand_in_python PRIVATE LINKER:-Bsymbolic,--no-undefined)
set_target_properties(stand_in_python PROPERTIES OUTPUT_NAME gpuwork_python LIBRARY_OUTPUT_DIRECTORY ${home}/lib)
add_dependencies(stand_in_python gpuwork_cli gpuwork_python stand_in_driver)
