// Turns the bytes of a journal file back into records.
#pragma once

#include <istream>
#include <memory>
#include <optional>

#include "reports/journal/records.hpp"

namespace gpuwork::journal {

/// When the file was made, or nothing if it ends inside its header.
/// Throws InputError if it is no journal, or of a newer version.
std::optional<Time> read_file_header(std::istream& file);

enum class BlocksEnd : std::uint8_t { clean, cut, damaged };

/// Reads one file, or a process's segments in their order. Texts' numbers and correlation ids go on across those.
class FileDecoder {
 public:
  FileDecoder();
  ~FileDecoder();
  FileDecoder(const FileDecoder&) = delete;
  FileDecoder& operator=(const FileDecoder&) = delete;

  /// Gives `sink` the records of every block up to the first that is cut or fails its checksum. Their texts live as
  /// long as the decoder. Throws InputError, with the offset, if a block with a right checksum holds nonsense.
  BlocksEnd decode(std::istream& file, Sink& sink);

 private:
  class Fields;
  std::unique_ptr<Fields> fields_;
};

inline BlocksEnd decode_blocks(std::istream& file, Sink& sink) { return FileDecoder().decode(file, sink); }

}  // namespace gpuwork::journal
