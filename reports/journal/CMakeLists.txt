# Writing is a target of its own, because it is linked into other people's programs.
add_library(gpuwork_journal STATIC encoder.cpp launcher.cpp segment_writer.cpp settings.cpp turns.cpp writer.cpp)
gpuwork_sources(gpuwork_journal)
target_link_libraries(gpuwork_journal PUBLIC Threads::Threads PRIVATE ZLIB::ZLIB)

add_library(gpuwork_journal_reader STATIC
  allocation_pairs.cpp assembler.cpp between_windows.cpp binary.cpp code_profiles.cpp collective_links.cpp
  counter_means.cpp decoder.cpp file_names.cpp file_places.cpp file_stacks.cpp fragments.cpp gpu_lines.cpp
  gpu_readings.cpp links.cpp live_readings.cpp live_warnings.cpp ranks.cpp read.cpp stuck_works.cpp)
gpuwork_sources(gpuwork_journal_reader)
target_link_libraries(gpuwork_journal_reader PUBLIC gpuwork_journal gpuwork_model
  PRIVATE ZLIB::ZLIB ${GPUWORK_DW_LIBRARY} ${GPUWORK_ELF_LIBRARY})
target_include_directories(gpuwork_journal_reader SYSTEM PRIVATE ${GPUWORK_DW_INCLUDE_DIR})
