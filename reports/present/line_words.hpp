// Lines of the user's code in words.
#pragma once

#include <string>

#include "reports/base/path_tails.hpp"
#include "reports/explain/explanation.hpp"

namespace gpuwork {

/// Paths are cut to what tells the run's files apart. The timeline must outlive it.
class LineWords {
 public:
  explicit LineWords(const Timeline& timeline);

  /// "train.py:29", or where only the function is known "forward (model.py:12)" or "solve (solver)"
  [[nodiscard]] std::string name(const CodeLine& line) const;
  /// "train.py:29 in main", "in forward (model.py:12)"
  [[nodiscard]] std::string label(const CodeLine& line) const;
  /// "at train.py:29", "before solver.cu:88 and 2 other lines", "in forward (model.py:12)". Empty without a line.
  [[nodiscard]] std::string places(const Origin& origin) const;
  /// The same with what went on there: "at train.py:23, in __next__ (dataloader.py)". It may be empty.
  [[nodiscard]] std::string describe(const Origin& origin) const;

 private:
  [[nodiscard]] std::string place(const CitedLine& line) const;

  PathTails tails_;
};

}  // namespace gpuwork
