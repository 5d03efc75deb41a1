#include "profiler/gbench/plan/plan.hpp"

#include <gtest/gtest.h>

#include "profiler/sampling/values.hpp"
#include "reports/base/error.hpp"

namespace gpuwork {
namespace {

using Names = std::vector<std::string>;

class Plan : public testing::Test {
 protected:
  Plan() {
    add("add").Choice("variant", {"plain"}, {"tuned"})->Param("n", {4})->Param("threads", {32}, kBlockSizeBounds);
    add("range").ArgName("size")->RangeMultiplier(4)->Range(1, 16);
    add("peer").AllDevices(2);
    add("soak").OnRequest();
  }

  Builder add(const char* name) { return Builder(registered.emplace_back(Definition{name})); }

  std::vector<PlannedRow> rows(const Names& flags) {
    BenchOptions options;
    for (const std::string& flag : flags) read_flag(options, "--gpuwork_" + flag);
    return plan_rows(registered, options, parse_devices(options.devices, 2));
  }
  Names names(const Names& flags) {
    Names result;
    for (const PlannedRow& row : rows(flags)) result.push_back(row.name);
    return result;
  }
  std::string refusal(const Names& flags) {
    try {
      rows(flags);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }

  std::deque<Definition> registered;
};

TEST_F(Plan, TheDefaultSuiteLeavesOutWhatIsOnRequest) {
  EXPECT_EQ(names({}), (Names{"add/variant:plain/n:4/threads:32", "range/size:1", "range/size:4", "range/size:16"}));
  EXPECT_EQ(names({"filter=-range"}), Names{"add/variant:plain/n:4/threads:32"});
  EXPECT_EQ(names({"filter=soak"}), Names{"soak"});
}

TEST_F(Plan, SetReplacesTheValuesOfEveryRowThatHasTheParameter) {
  EXPECT_EQ(names({"set=size=2Ki", "set=variant=tuned", "set=n=1", "set=n=2"}),
            (Names{"add/variant:tuned/n:1/threads:32", "add/variant:tuned/n:2/threads:32", "range/size:2048"}));
}

TEST_F(Plan, EachChosenGpuGetsARow) {
  EXPECT_EQ(names({"devices=all", "filter=size:4|peer"}),
            (Names{"range/size:4/device:0", "range/size:4/device:1", "peer"}));
  EXPECT_EQ(rows({"devices=1,1", "filter=peer"}).at(0).devices, (std::vector{1, 1}));
  EXPECT_EQ(names({"devices=1,1", "filter=size:4"}), Names{"range/size:4"});
}

TEST_F(Plan, RefusalsNameTheCause) {
  EXPECT_EQ(refusal({"set=threads=0"}), "threads of add must be from 1 to 1024, not 0");
  EXPECT_EQ(refusal({"set=threads=4096"}), "threads of add must be from 1 to 1024, not 4096");
  EXPECT_EQ(refusal({"filter=range", "set=n=1"}), "no selected benchmark has the parameter 'n'; they have size");
  EXPECT_EQ(refusal({"set=variant=x"}), "variant of add must be one of plain, tuned, not 'x'");
  EXPECT_EQ(refusal({"devices=2"}), "there is no device 2: CUDA sees devices 0 to 1");
  for (const char* flag :
       {"set=n", "set=n=", "set=n=big", "filter=(", "filter=none", "devices=0;1", "cache=hot", "x"}) {
    EXPECT_NE(refusal({flag}), "") << flag;
  }
}

TEST_F(Plan, ARowThatCannotFitIsRefused) {
  Builder(registered[0]).Needs([](const ParamLookup& param) {
    return MemoryNeed{12.0 * static_cast<double>(param("n"))};
  });
  const std::vector<Device> gpus{{.attributes = {{attribute::kMemoryBytes, 48}}}};
  EXPECT_NO_THROW(check_fits(rows({}).at(0), gpus, 100));
  EXPECT_THROW(check_fits(rows({"set=n=9e18"}).at(0), gpus, 100), InputError);
}

TEST(Values, AreListsAndRanges) {
  using List = std::vector<std::int64_t>;
  EXPECT_EQ(parse_values("1Ki..64Ki:x4,7"), (List{1024, 4096, 16384, 65536, 7}));
  EXPECT_EQ(parse_values("0..250:+100"), (List{0, 100, 200}));
  EXPECT_EQ(parse_values("1..9e18").size(), 63);
  for (const char* bad : {"5..1", "0..8:x2", "1..8:x1", "1..1M:+1", "1..", ","})
    EXPECT_THROW(parse_values(bad), InputError);
}

}  // namespace
}  // namespace gpuwork
