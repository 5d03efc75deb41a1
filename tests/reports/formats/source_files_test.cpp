#include "reports/formats/source_files.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "reports/base/error.hpp"
#include "tests/support/files.hpp"

namespace gpuwork::test {
namespace {

class SourceFolders : public testing::Test {
 protected:
  SourceFolders() {
    create_directories(root / "src");
    write_file(root / "src/k.cu", "in src\n");
    write_file(root / "k.cu", "on top\n");
    write_file(folder / "outside.cu", "outside\n");
  }

  [[nodiscard]] SourceFile found(const std::string& path) const { return SourceFiles({root}).find(path); }

  TempDir folder;
  std::filesystem::path root = folder / "project";
};

TEST_F(SourceFolders, GiveTheLongestEndOfAPath) {
  for (const std::string& path : {(root / "src/k.cu").string(), std::string("/ci/job/src/k.cu"),
                                  std::string("src/k.cu"), std::string("/ci/build/../src/./k.cu")})
    EXPECT_EQ(found(path).name, "src/k.cu") << path;
  EXPECT_THAT(found("/ci/k.cu").lines, testing::ElementsAre("on top"));
  EXPECT_EQ(SourceFiles({root / "src", folder.path()}).find("/ci/outside.cu").name, "outside.cu");
  EXPECT_THROW(SourceFiles({root / "k.cu"}), InputError);
  EXPECT_THROW(SourceFiles({root / "none"}), InputError);
}

TEST_F(SourceFolders, AreNeverLeft) {
  create_symlink(folder / "outside.cu", root / "link.cu");
  create_directory_symlink(folder.path(), root / "up");
  create_directory(folder / "project2");
  write_file(folder / "project2/near.cu", "near\n");
  for (const std::string& path :
       std::vector<std::string>{folder / "outside.cu", "../outside.cu", root / "../outside.cu", "link.cu",
                                "up/outside.cu", folder / "project2/near.cu", "missing.cu", "", "/"}) {
    EXPECT_THAT(found(path).lines, testing::ElementsAre()) << path;
    EXPECT_NE(found(path).fault, "") << path;
  }
}

TEST_F(SourceFolders, GiveOnlySourceCode) {
  write_file(root / ".env", "KEY=1\n");
  create_symlink(root / ".env", root / "env.cu");
  for (const std::string& path : {std::string(".env"), std::string("env.cu"), std::string(".env\0.cu", 8)})
    EXPECT_THAT(found(path).lines, testing::ElementsAre());
  EXPECT_EQ(found(".env").fault, "does not have the ending of a source file");

  ASSERT_EQ(mkfifo((root / "pipe.cu").c_str(), 0600), 0);
  EXPECT_EQ(found("pipe.cu").fault, "is not a regular file");
  write_file(root / "huge.cu", std::string(kMostSourceBytes + 1, '\n'));
  EXPECT_EQ(found("huge.cu").fault, "is larger than 4 MiB");
  write_file(root / "wide.cu", std::string("a\0b\0", 4));
  EXPECT_EQ(found("wide.cu").fault, "is not text in UTF-8");
}

TEST_F(SourceFolders, LinesLoseTheirEndsAndTheByteOrderMark) {
  write_file(root / "k.cu", "\xEF\xBB\xBFone\r\n\r\n\tthree \xFF\nfour");
  EXPECT_THAT(found("k.cu").lines, testing::ElementsAre("one", "", "\tthree \xFF", "four"));
  write_file(root / "k.cu", "");
  EXPECT_EQ(found("k.cu").fault, "");
}

}  // namespace
}  // namespace gpuwork::test
