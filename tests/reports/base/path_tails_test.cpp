#include "reports/base/path_tails.hpp"

#include <gtest/gtest.h>

namespace gpuwork {
namespace {

TEST(PathTails, KeepWhatTellsPathsApart) {
  const PathTails tails({"/p/a/util.py", "/p/b/util.py", "/q/b/util.py", "/p/myutil.py", "/p/train.py", "/p/train.py",
                         "x/model.py", "/p/x/model.py", "<string>", ""});
  EXPECT_EQ(tails("/p/train.py"), "train.py");
  EXPECT_EQ(tails("/p/myutil.py"), "myutil.py");
  EXPECT_EQ(tails("/p/a/util.py"), "a/util.py");
  EXPECT_EQ(tails("/q/b/util.py"), "q/b/util.py");
  EXPECT_EQ(tails("x/model.py"), "x/model.py");
  EXPECT_EQ(tails("/p/x/model.py"), "p/x/model.py");
  EXPECT_EQ(tails("<string>"), "<string>");
  EXPECT_EQ(tails(""), "");
}

}  // namespace
}  // namespace gpuwork
