find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(GPUWORK_BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(GPUWORK_RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_path(GPUWORK_DW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
find_library(GPUWORK_DW_LIBRARY dw REQUIRED)
find_library(GPUWORK_ELF_LIBRARY elf REQUIRED)

add_library(gpuwork_rapidjson INTERFACE)
target_include_directories(gpuwork_rapidjson SYSTEM INTERFACE ${GPUWORK_RAPIDJSON_INCLUDE_DIR})

# A folder may include only the folders above it in this list. scripts/includes.py reads the order from here.
gpuwork_library(base PUBLIC fmt::fmt PRIVATE gpuwork_rapidjson ZLIB::ZLIB)
gpuwork_library(model PUBLIC gpuwork_base)
gpuwork_library(context PUBLIC gpuwork_model)
add_subdirectory(journal)
gpuwork_library(formats/json PUBLIC gpuwork_model nlohmann_json::nlohmann_json gpuwork_rapidjson)
gpuwork_library(formats PUBLIC gpuwork_formats_json gpuwork_journal_reader
  PRIVATE $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3>)
gpuwork_library(measure PUBLIC gpuwork_model)
gpuwork_library(explain PUBLIC gpuwork_measure PRIVATE Threads::Threads)
gpuwork_library(qualify PUBLIC gpuwork_formats gpuwork_measure PRIVATE Threads::Threads)
gpuwork_library(gate PUBLIC gpuwork_explain gpuwork_qualify)
gpuwork_library(summary PUBLIC gpuwork_context gpuwork_explain gpuwork_qualify PRIVATE Threads::Threads)
gpuwork_library(watch PUBLIC gpuwork_measure)
gpuwork_library(present PUBLIC gpuwork_gate gpuwork_summary gpuwork_watch)
add_subdirectory(render)

# The rules are the bodies of functions that explain/rules.hpp declares.
gpuwork_sources(gpuwork_explain explain/rules)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS GPUWORK_VERSION="${PROJECT_VERSION}")
target_include_directories(gpuwork_gate SYSTEM PRIVATE ${GPUWORK_BOOST_MATH_INCLUDE_DIR})

# All of it, for the commands and the tests.
add_library(gpuwork_reports ALIAS gpuwork_render)
