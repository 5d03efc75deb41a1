// Gives the instructions of a module of GPU code their source lines.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "reports/journal/records.hpp"
#include "reports/model/timeline.hpp"

namespace gpuwork::journal {

class GpuLines {
 public:
  /// The table of a ModuleLines. What libdw cannot read of it gives no lines.
  explicit GpuLines(std::string_view table);

  /// The line after those that it was inlined into. Empty if there is none.
  [[nodiscard]] std::vector<Frame> frames_at(std::uint64_t address) const;

  /// The compiler's own subroutines have no lines, and would get the last one before them. They get their callers'
  /// instead, if those are all at one line of the user's.
  void add(const SubroutineCall& call);

 private:
  struct Subroutine {
    std::uint64_t end = 0;
    std::vector<std::uint64_t> calls;
  };
  [[nodiscard]] const Subroutine* subroutine_at(std::uint64_t address) const;
  [[nodiscard]] std::vector<Frame> listed_frames_at(std::uint64_t address) const;

  struct Row {
    Frame frame;
    Index caller = kNone;  ///< An earlier row.
  };

  std::vector<Row> rows_;
  std::map<std::uint64_t, Index> starts_;            // The row that holds from an address on, or none.
  std::map<std::uint64_t, Subroutine> subroutines_;  // Those without lines, by their starts.
};

}  // namespace gpuwork::journal
