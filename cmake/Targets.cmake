# How a folder of sources becomes a target.

# Gives TARGET every source file in the folders that follow, and the project's include root and warnings.
function(gpuwork_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # Designated initialisers leave out the fields that keep their defaults.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers>)
  # GCC 12 sees overlapping copies in std::string's operator+ that are not there (GCC bug 105329).
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${GPUWORK_WERROR})
endfunction()
