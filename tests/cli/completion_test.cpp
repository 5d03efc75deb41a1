#include <gtest/gtest.h>

#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

/// zsh lends both shells a terminal. Each line is typed, tabs and all, and then given to `echo`.
constexpr const char* kTypist = R"(
zmodload zsh/zpty
zpty shell $1
zpty -w shell "PS1=; $2"
shift 2
for line; do zpty -w shell $line$'\C-aecho got:"" '; done
zpty -w shell exit
zpty -r shell
)";

void expect_completions(const std::string& shell, const std::string& set_up) {
  ASSERT_EQ(run_shell("command -v zsh").status, 0) << "zsh is missing; scripts/test installs it";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"gpuwork sh\t", "gpuwork show"},
      {"gpuwork --v\t", "gpuwork --version"},
      {"gpuwork export --ou\t", "gpuwork export --output"},
      {"gpuwork show --format m\t", "gpuwork show --format markdown"},
      {"gpuwork show --format=m\t", "gpuwork show --format=markdown"},
      {"gpuwork show m\t", "gpuwork show my run.json"},
      {"gpuwork record -- whoam\t", "gpuwork record -- whoami"},
  };
  const TempDir folder;
  write_file(folder / "my run.json", "");
  std::filesystem::copy(source_file("cli/completion/gpuwork.bash"), folder / "gpuwork.bash");
  std::filesystem::copy(source_file("cli/completion/gpuwork.zsh"), folder / "_gpuwork");
  std::string command = "cd " + shell_word(folder.path()) +
                        "; HOME=$PWD TERM=vt100 PATH=" + shell_word(built_file("bin")) +
                        ":/usr/bin:/bin timeout 60 $(command -v zsh) -fc " + shell_word(kTypist) + " typist " +
                        shell_word(shell) + " " + shell_word(set_up);
  for (const auto& [typed, completed] : cases) command += " " + shell_word(typed);
  const std::string screen = run_shell(command).out;
  for (const auto& [typed, completed] : cases) {
    EXPECT_NE(screen.find("got: " + completed + "\r"), std::string::npos) << typed << " in:\n" << screen;
  }
}

TEST(Completion, WorksInBash) { expect_completions("bash --norc", "source ./gpuwork.bash"); }

TEST(Completion, WorksInZsh) {
  expect_completions("=zsh -f", "bindkey -e; fpath=($PWD $fpath); autoload -Uz compinit; compinit -D -u");
}

TEST(Completion, OffersTheChoicesOfAnOptionAndNothingForAFile) {
  EXPECT_EQ(run_gpuwork({"--complete", "export", "--format", ""}).out, "json\nperfetto\nhtml\nfolded\n");
  EXPECT_EQ(run_gpuwork({"--complete", "export", "--format", "html", ""}).out, "");
  EXPECT_EQ(run_gpuwork({"--complete", "frobnicate", "-"}).out, "");
}

}  // namespace
}  // namespace gpuwork::test
