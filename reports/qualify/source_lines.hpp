// Where in their source kernels spend their time, from the samples of `--source`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/model/own_code.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// A line of a kernel's source, or without line information one instruction.
struct SourcePlace {
  std::string file;
  std::optional<std::int64_t> line, offset;

  auto operator<=>(const SourcePlace&) const = default;
};

/// The innermost line that is the user's own, or else the kernel's own line.
SourcePlace place_in_source(const CodeProfile& code, const Instruction& instruction, const CodeBoundary& boundary);

struct SourceLine {
  std::string kernel;
  std::int64_t module = 0;  ///< As in CodeProfile.
  SourcePlace where;
  std::int64_t samples = 0;
  double share = 0;                            ///< Of the kernel's samples.
  std::string stall;                           ///< The commonest reason.
  std::map<std::string, std::int64_t> stalls;  ///< Samples by reason.
};

/// An instruction without a line is left out below this share of its kernel's samples.
inline constexpr double kLeastInstructionShare = 0.01;

/// The kernels by falling samples, and each one's lines likewise.
std::vector<SourceLine> find_source_lines(const Run& run, const CodeBoundary& boundary);

}  // namespace gpuwork
