// Runs `gpuwork record` on a program whose CUPTI is the stand-in.
#pragma once

#include <gtest/gtest.h>

#include "reports/formats/load.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {

class RecordedGuest : public testing::Test {
 protected:
  Outcome record(const std::string& command, const std::string& prefix = "", const std::string& flags = "") {
    return run_under("record -q -o run.json " + flags, command, prefix);
  }
  Outcome run_under(const std::string& arguments, const std::string& command, const std::string& prefix) {
    return run_shell("cd " + shell_word(folder.path()) + "; export XDG_CACHE_HOME=\"$PWD/cache\" GPUWORK_CUPTI=" +
                     shell_word(built_file("tests/stand_in/libstand_in_cupti.so")) + "; " + prefix + " " +
                     shell_word(built_file("bin/gpuwork")) + " " + arguments + " -- " + command);
  }
  static std::string guest(const std::string& steps) {
    return shell_word(built_file("tests/stand_in_guest")) + " " + steps;
  }
  gpuwork::Run report() { return load_run(folder / "run.json"); }
  static bool says(const Outcome& outcome, const char* text) { return outcome.err.find(text) != std::string::npos; }

  TempDir folder;
};

}  // namespace gpuwork::test
