#include "tests/support/shell.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "tests/support/files.hpp"

namespace gpuwork::test {

std::string shell_word(const std::string& word) {
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

Outcome run_shell(const std::string& command) {
  const TempDir folder;
  const std::string redirected =
      "exec >" + shell_word(folder / "out") + " 2>" + shell_word(folder / "err") + " </dev/null\n" + command;
  const int status = std::system(redirected.c_str());
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(folder / "out"),
          read_file(folder / "err")};
}

Outcome run_gpuwork(const std::vector<std::string>& arguments) {
  std::string command = "exec " + shell_word(built_file("bin/gpuwork"));
  for (const std::string& argument : arguments) command += " " + shell_word(argument);
  return run_shell(command);
}

}  // namespace gpuwork::test
