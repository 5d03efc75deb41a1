#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "reports/base/error.hpp"
#include "reports/formats/json/read_json.hpp"
#include "reports/model/check.hpp"

namespace gpuwork {
namespace {

/// The member "a" of an object.
template <class Value>
Value read_a(std::string_view text) {
  Value value{};
  stream_json({text, "f"}, [&](const JsonToken& member) {
    if (member.key == "a") read_token(member, value);
  });
  return value;
}

std::string fault_of(const auto& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

std::string fault_in_json(std::string_view text) {
  return fault_of([&] { stream_json({text, "f"}, [](const JsonToken&) {}); });
}

TEST(JsonStream, ReadsTheSameWhereverAPieceOfTheInputEnds) {
  const std::string text =
      "{\"a\\n\": [12345, 1e3, -0.5, NaN, null, true],\r\n\"skipped\": {\"x\": [[], {}]}, \"s\": "
      "\"\\u00e9\\ud83d\\ude00 \\\"\xff\"}";
  for (std::size_t cut = 0; cut <= text.size(); ++cut) {
    const std::string padded = "\xEF\xBB\xBF" + std::string((1 << 16) - 3 - cut, '\n') + text;
    std::map<std::string, std::string> found;
    stream_json({padded, "f"}, [&](const JsonToken& member) {
      if (member.key == "s") found["s"] = member.string();
      if (member.key != "a\n") return;
      member.elements([&found, key = member.key](const JsonToken& element) {
        if (element.type == JsonType::number) found[std::string(key)].append(element.text).append(" ");
      });
    });
    EXPECT_EQ(found, (std::map<std::string, std::string>{{"a\n", "12345 1e3 -0.5 NaN "}, {"s", "é😀 \"\xff"}}));
    EXPECT_EQ(fault_in_json(padded + "x"),
              "f: line " + std::to_string((1 << 16) - 1 - cut) + ": expected the end of the file, found 'x'");
  }
}

TEST(JsonStream, TheQuickWayThroughAListReadsAndRefusesTheSame) {
  const auto outcome = [](const std::string& text, bool quick) {
    std::vector<std::int64_t> list;
    const auto add = [&](std::span<const std::int64_t> more) { list.insert(list.end(), more.begin(), more.end()); };
    const auto read_list = [&](const JsonToken& member) {
      member.elements([&](const JsonToken& each) { list.push_back(each.type == JsonType::null ? 7 : each.integer()); },
                      quick ? IntegerReader{.add = add, .null = 7} : IntegerReader());
    };
    const std::string fault = fault_of([&] { stream_json({text, "f"}, read_list); });
    return std::pair(list, fault);
  };
  std::string opening = "\n{\"a\":[";
  for (std::int64_t i = 0; i < 9000; ++i) opening += (i % 9 == 0 ? "null" : std::to_string((i - 50) * i * i)) + ",";
  const std::string rest = ",1" + std::string(40, ' ') + "]}";
  EXPECT_EQ(outcome(opening + "0" + rest, true).first.size(), 9002U);
  for (const char* odd : {"0",
                          " 5",
                          "\n5",
                          "1e3",
                          "1.5",
                          "007",
                          "-",
                          "",
                          "nul",
                          "9223372036854775808",
                          "\"1\"",
                          "[1]",
                          "-0",
                          "-01",
                          "1:",
                          "1/",
                          "1\xff",
                          "12345678",
                          "123456789",
                          "-9999999999999999",
                          "1234567890123456",
                          "12345678901234567"}) {
    for (const std::string& ending : {rest, "]}" + std::string(40, ' '), std::string()}) {
      EXPECT_EQ(outcome(opening + odd + ending, true), outcome(opening + odd + ending, false)) << odd << ending;
    }
  }
}

TEST(JsonStream, KeepsWholeNumbersExact) {
  EXPECT_EQ(read_a<std::vector<std::int64_t>>(
                R"({"a": [9007199254740993, 1.712195495505583e+18, 12.0, -9223372036854775808]})"),
            (std::vector<std::int64_t>{9007199254740993, 1712195495505583000, 12, INT64_MIN}));
  for (const std::string text : {"1.5", "1e19", "9223372036854775808", "NaN", "\"1\"", "true", "1-"}) {
    EXPECT_THROW(read_a<std::int64_t>("{\"a\": " + text + "}"), InputError) << text;
  }
}

TEST(JsonStream, NamesThePlaceOfAFault) {
  EXPECT_EQ(fault_in_json("{\"a\": {\n\"b\": [1, 2,\n oops]}}"),
            "f: line 3, at a.b[2]: not JSON at 'oops]}}': Invalid value.");
  EXPECT_EQ(fault_in_json("{\"a\": [1, \"23"), "f: line 1, at a[1]: the file ends too early");
  using Lists = std::map<std::string, std::vector<std::int32_t>>;
  EXPECT_EQ(fault_of([] { read_a<Lists>("{\n\"a\": {\n\"b\": [1, 3e9]\n}}"); }),
            "f: lines 2 to 4, at a.b[1]: 3000000000 is out of range");
  for (const std::string value : {"", "[1,]", "{\"a\":1,}", "{\"a\" 1}", "[1 2]", "[nul]", "[tru]", "{}} x", "\"a",
                                  R"("\q")", "\"a\nb\"", "{1:2}", "[1e]"}) {
    EXPECT_NE(fault_in_json("{\"a\": " + value + "}"), "none") << value;
  }
  EXPECT_NE(fault_in_json(""), "none");
  EXPECT_NE(fault_in_json({"{}\0{}", 5}), "none");
}

TEST(JsonStream, RefusesWhatIsBeyondItsLimits) {
  const auto fault_in_value = [](const std::string& value) { return fault_in_json("{\"a\": " + value + "}"); };
  EXPECT_EQ(fault_in_value(std::string(kMaxJsonDepth - 1, '[') + std::string(kMaxJsonDepth - 1, ']')), "none");
  EXPECT_TRUE(fault_in_value(std::string(1'000'000, '[')).ends_with("nested over 200 levels deep"));
  EXPECT_TRUE(fault_in_value('"' + std::string(kMaxNameBytes + 1, 'a') + '"').ends_with("a value of over 16 MiB"));
  EXPECT_TRUE(fault_in_value('"' + std::string(kMaxNameBytes * 9 / 8, 'a')).ends_with("a value of over 16 MiB"));
  EXPECT_TRUE(fault_in_value(std::string(100'000, '1')).ends_with("Number too big to be stored in double."));
}

TEST(JsonText, IsStrictJson) {
  EXPECT_EQ(json_text(std::string("a\"\n\x1b\xff\xc3(\0", 8)), "\"a\\\"\\n\\u001b\uFFFD\uFFFD(\\u0000\"\n");
  EXPECT_EQ(json_text(std::vector<double>{1600, 0.1, 9e15, 1e16, std::nan(""), HUGE_VAL}, JsonLayout::one_line),
            "[1600,0.1,9000000000000000,1e+16,null,null]");
  const std::map<std::string, std::vector<std::string>> nested = {{"a", {"x"}}, {"b", {}}};
  EXPECT_EQ(json_text(nested), "{\n  \"a\": [\n    \"x\"\n  ],\n  \"b\": []\n}\n");
}

TEST(JsonObject, KeepsItsOrderAndHasNullForWhatIsNotKnown) {
  const Work work{.kind = WorkKind::copy};
  const Json json = json_object(
      {{"z", INT64_MAX}, GPUWORK_MEMBERS(work, name, kind), {"empty", Json("")}, {"a", std::optional<int>()}});
  EXPECT_EQ(json.dump(), R"({"z":9223372036854775807,"name":null,"kind":"copy","empty":"","a":null})");
}

}  // namespace
}  // namespace gpuwork
