# What differs in a wheel, whose installed folder is gpuwork/_bundle.
add_dependencies(gpuwork_product gpuwork_launcher)
install(TARGETS gpuwork_launcher RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})

# A wheel cannot hold links, and would get each bundled library twice. Only the name that the loader asks for stays.
install(CODE [[
  file(GLOB libraries "${CMAKE_INSTALL_PREFIX}/lib/*")
  foreach(library IN LISTS libraries)
    if(NOT EXISTS "${library}")
      file(REMOVE "${library}")  # The middle of a chain of links.
    elseif(IS_SYMLINK "${library}")
      file(REAL_PATH "${library}" real)
      file(RENAME "${real}" "${library}")
    endif()
  endforeach()
]])
