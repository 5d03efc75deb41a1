// --own-code and --library-code, as a user gives them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/model/normalize.hpp"
#include "reports/model/stacks.hpp"
#include "reports/summary/report_writer.hpp"
#include "tests/support/files.hpp"
#include "tests/support/made_runs.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork {
namespace {

class OwnCodeOptions : public testing::Test {
 protected:
  OwnCodeOptions() {
    gpuwork::Run run = test::blank_recording();
    StackBuilder stacks(run.timeline);
    Index stack = stacks.push(kNone, Frame{"/me/train.py", 9, "main"});
    stack = stacks.push(stack, Frame{std::filesystem::canonical(folder.path()) / "util/ops.py", 4, "helper"});
    stack = stacks.push(stack, Frame{"/venv/site-packages/torch/linear.py", 7, "linear", true});
    test::add_launched(run, {.name = "gemm"}, 10, 100, 50);
    run.timeline.calls.stack.back() = stack;
    normalize(run.timeline);
    write_report(run, summarize(run), folder / "run.json");
  }

  test::Outcome shell(const std::string& script) {
    return test::run_shell("cd " + test::shell_word(folder.path()) +
                           "; PATH=" + test::shell_word(test::built_file("bin")) + ":$PATH; " + script);
  }
  std::string function_in(const std::string& arguments) {
    return shell("gpuwork show --format json " + arguments + " | jq -j '.lines[0].function'").out;
  }

  test::TempDir folder;
};

TEST_F(OwnCodeOptions, MoveTheBoundaryAndAreStoredByExport) {
  EXPECT_EQ(function_in("run.json"), "helper");
  EXPECT_EQ(function_in("run.json --own-code packages/torch"), "linear");
  EXPECT_EQ(function_in("run.json --library-code ./util"), "main");
  shell("gpuwork export run.json --library-code linear.py --library-code ops.py -o stored.json");
  EXPECT_EQ(shell("jq -j '.summary.lines[0].function' stored.json").out, "main");
  EXPECT_EQ(function_in("stored.json"), "main");
}

TEST_F(OwnCodeOptions, WarnOfAPathThatFitsNoFrame) {
  for (const std::string command : {"show run.json", "export run.json -o out.json", "compare run.json run.json"}) {
    const std::string warnings = shell("gpuwork " + command + " --own-code troch --own-code torch").err;
    EXPECT_THAT(warnings, testing::HasSubstr("--own-code 'troch' has no effect"));
    EXPECT_THAT(warnings, testing::Not(testing::HasSubstr("'torch'")));
  }
  EXPECT_EQ(shell("gpuwork show run.json --own-code ''; echo $?").out, "2\n");
}

}  // namespace
}  // namespace gpuwork
