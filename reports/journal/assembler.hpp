// Builds a Run from the records of journal files.
#pragma once

#include <functional>
#include <istream>

#include "reports/journal/code_profiles.hpp"
#include "reports/journal/counter_means.hpp"
#include "reports/journal/decoder.hpp"
#include "reports/journal/file_stacks.hpp"
#include "reports/journal/gpu_readings.hpp"
#include "reports/journal/live_readings.hpp"
#include "reports/model/run.hpp"
#include "reports/model/table.hpp"

namespace gpuwork::journal {

/// What a file says of its own end.
struct FileState {
  BlocksEnd blocks = BlocksEnd::clean;
  Index process = kNone;
  bool used_cuda = false;
  bool ended = false;
  Ns last_time_ns = 0;
  std::string running_row;
  std::optional<std::string> file_list;
};

/// Turns the text of a Document record into the part of a run that it describes. Throws InputError.
using DocumentDecoder = Run (*)(std::string_view);

class Assembler {
 public:
  Assembler(Time origin, DocumentDecoder decode);
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;

  /// Reads the blocks of one file. Throws InputError.
  FileState add_file(std::istream& blocks);
  /// The same for what `decode` gives its sink, such as the segments of one process.
  FileState add_records(const std::function<BlocksEnd(Sink&)>& decode);

  Run& run() { return run_; }
  /// The run, normalized.
  Run finish();

 private:
  class File;

  DocumentDecoder decode_;
  Run run_;
  Interner<std::string> names_{run_.timeline.names};
  Interner<Work> works_{run_.timeline.works};
  RunStacks stacks_{run_};
  GpuReadings readings_;
  LiveReadings live_;
  CounterMeans counters_;
  LinesOfModules gpu_lines_;
  InstructionSums samples_;
  std::vector<Index> launched_by_gpu_;  // Operations, in order.
};

}  // namespace gpuwork::journal
