# CPack reads this twice for each generator: before it stages the files, and after.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(CPACK_PACKAGING_INSTALL_PREFIX /opt/gpuwork)
if(NOT EXISTS ${CPACK_TEMPORARY_DIRECTORY}/opt/gpuwork/bin/gpuwork OR NOT CPACK_TEMPORARY_DIRECTORY)
  return()
endif()
foreach(file bin/gpuwork share/bash-completion/completions/gpuwork share/zsh/vendor-completions/_gpuwork
        share/doc/gpuwork)
  get_filename_component(folder ${CPACK_TEMPORARY_DIRECTORY}/usr/${file} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK /opt/gpuwork/${file} ${CPACK_TEMPORARY_DIRECTORY}/usr/${file} SYMBOLIC)
endforeach()
