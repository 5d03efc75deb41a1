// Runs programs as a user would.
#pragma once

#include <string>
#include <vector>

namespace gpuwork::test {

struct Outcome {
  int status = 0;  ///< 128 + signal if it was killed.
  std::string out, err;
};

/// One word of a shell command.
std::string shell_word(const std::string& word);

Outcome run_shell(const std::string& command);

/// Runs the built `gpuwork`.
Outcome run_gpuwork(const std::vector<std::string>& arguments);

}  // namespace gpuwork::test
