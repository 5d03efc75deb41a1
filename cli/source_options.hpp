// `--embed-source` and `--source-root`, with which a page gets the source of its kernels.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "reports/present/result.hpp"

namespace gpuwork::cli {

class SourceOptions {
 public:
  /// A command's own options, followed by these.
  std::vector<Option> after(std::vector<Option> options);

  /// Throws InputError if the options cannot take effect, or a root is no folder.
  void check(bool writes_page) const;

  /// Reads no file unless the user has asked for it. Warns of each file that it cannot show.
  [[nodiscard]] Result added_to(Result result, const Summary& summary) const;

 private:
  bool embed_ = false;
  std::vector<std::string> roots_;
};

}  // namespace gpuwork::cli
