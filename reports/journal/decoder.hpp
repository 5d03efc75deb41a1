// Turns the bytes of a journal file back into records.
#pragma once

#include <istream>
#include <optional>

#include "reports/journal/records.hpp"

namespace gpuwork::journal {

/// When the file was made, or nothing if it ends inside its header.
/// Throws InputError if it is no journal, or of a newer version.
std::optional<Time> read_file_header(std::istream& file);

enum class BlocksEnd : std::uint8_t { clean, cut, damaged };

/// Gives `sink` the records of every block up to the first that is cut or fails its checksum. Their texts live until
/// it returns. Throws InputError, with the offset, if a block with a right checksum holds nonsense.
BlocksEnd decode_blocks(std::istream& file, Sink& sink);

}  // namespace gpuwork::journal
