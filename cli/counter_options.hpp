// The options for hardware counters that `bench` and `record` share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "reports/journal/settings.hpp"

namespace gpuwork::cli {

class CounterOptions {
 public:
  /// Returns `options` with these added.
  std::vector<Option> added_to(std::vector<Option> options);

  /// None unless counters were asked for. Throws InputError for what is wrong in them.
  [[nodiscard]] std::optional<journal::CounterSettings> checked() const;
  [[nodiscard]] bool source() const { return source_; }

 private:
  bool source_ = false, wanted_ = false;
  std::vector<std::string> metrics_;
  std::string kernels_;
  std::optional<int> launches_;
};

}  // namespace gpuwork::cli
