find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(GPUWORK_BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(GPUWORK_RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

add_library(gpuwork_model STATIC)
gpuwork_sources(gpuwork_model base json model)
target_include_directories(gpuwork_model SYSTEM PRIVATE ${GPUWORK_RAPIDJSON_INCLUDE_DIR})
target_link_libraries(gpuwork_model PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS GPUWORK_VERSION="${PROJECT_VERSION}")

add_subdirectory(journal)

add_library(gpuwork_reports STATIC)
gpuwork_sources(gpuwork_reports
  analysis
  explain
  explain/rules
  gate
  io
  pages
  qualify
  readers
  stats
  views
)
target_include_directories(gpuwork_reports SYSTEM PRIVATE
  ${GPUWORK_BOOST_MATH_INCLUDE_DIR} ${GPUWORK_RAPIDJSON_INCLUDE_DIR})
target_link_libraries(gpuwork_reports PUBLIC gpuwork_journal_reader gpuwork_model
  PRIVATE $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3>
  Threads::Threads ZLIB::ZLIB)
add_subdirectory(pages)
