# Embeds the page's sources and d3.
include(D3)
if(NOT GPUWORK_D3)
  message(FATAL_ERROR "d3.min.js was not found: install node-d3, or set GPUWORK_D3 to the file")
endif()

file(GLOB_RECURSE web_files CONFIGURE_DEPENDS web/*)
set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_custom_command(OUTPUT page_sources.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web -DD3=${GPUWORK_D3} -DOUTPUT=page_sources.cpp
    -P ${embed}
  DEPENDS ${web_files} ${GPUWORK_D3} ${embed} VERBATIM)

add_library(gpuwork_page_sources STATIC ${CMAKE_CURRENT_BINARY_DIR}/page_sources.cpp)
target_include_directories(gpuwork_page_sources PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(gpuwork_page_sources PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(gpuwork_render STATIC)
gpuwork_sources(gpuwork_render .)
target_link_libraries(gpuwork_render PUBLIC gpuwork_present PRIVATE gpuwork_page_sources)
