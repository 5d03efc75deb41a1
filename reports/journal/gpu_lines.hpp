// Gives the instructions of a module of GPU code their source lines.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork::journal {

class GpuLines {
 public:
  /// The table of a ModuleLines. What libdw cannot read of it gives no lines.
  explicit GpuLines(std::string_view table);

  /// The line after those that it was inlined into. Empty if there is none.
  [[nodiscard]] std::vector<Frame> frames_at(std::uint64_t address) const;

 private:
  struct Row {
    Frame frame;
    Index caller = kNone;  ///< An earlier row.
  };

  std::vector<Row> rows_;
  std::map<std::uint64_t, Index> starts_;  // The row that holds from an address on, or none.
};

}  // namespace gpuwork::journal
