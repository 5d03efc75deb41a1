// Passes over a JSON file with RapidJSON's parser, and hands over each value as it comes, so that memory need not grow
// with the file. `NaN` and `Infinity` are numbers, and text need not be valid UTF-8.
//
//   stream_json(input, [&](const JsonToken& member) {
//     if (member.key == "times") member.elements([&](const JsonToken& time) { times.push_back(time.integer()); });
//     if (member.key == "context") member.build([&](const Json& json) { context = json; });
//   });
//
// What an object or array holds comes after the function that asked for it has returned, so the inner function must not
// refer to the outer one's variables. What nobody asks for is skipped.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "reports/base/error.hpp"
#include "reports/base/input_file.hpp"
#include "reports/formats/json/json_fwd.hpp"

namespace gpuwork {

inline constexpr std::size_t kMaxJsonDepth = 200;

/// What a reader throws to refuse a value. `stream_json` adds the file and the place.
struct JsonFault : std::runtime_error {
  using std::runtime_error::runtime_error;
  std::string path;  ///< Within a value that was built: ".samples[2].start_ns"
};

/// The input breaks the rules of JSON somewhere before its end.
struct JsonSyntaxError : InputError {
  using InputError::InputError;
};

enum class JsonType : std::uint8_t { null, boolean, number, string, array, object };

/// A quicker way through a long list: `add` may get any stretch of its whole numbers from `least` to `most` at once.
struct IntegerReader {
  std::function<void(std::span<const std::int64_t>)> add;
  std::int64_t least = INT64_MIN, most = INT64_MAX;
  std::optional<std::int64_t> null;  ///< The number that `null` stands for, if any.
};

/// A plain value, or the start of an object or array.
struct JsonToken {
  using Reader = std::function<void(const JsonToken&)>;
  struct Contents {
    Reader each;
    IntegerReader integers;
    std::function<void()> at_end;
    std::function<void(const Json&)> built;
  };

  JsonType type = JsonType::null;
  std::string_view key;   ///< Of a member. It lasts to the value's end.
  std::string_view text;  ///< A string's content, or a number or boolean as written. It lasts for this call.
  Contents* contents = nullptr;

  /// These four throw JsonFault for a value of another type.
  void members(Reader each, std::function<void()> at_end = {}) const;
  /// Each element goes either to `each` or to `integers`, in order.
  void elements(Reader each, IntegerReader integers = {}) const;
  [[nodiscard]] std::string_view string() const;
  /// Also a whole number written as 1e3 or 12.0.
  [[nodiscard]] std::int64_t integer() const;

  /// Makes a Json of the whole value. Every whole 64-bit number becomes an integer, and a repeated key stays repeated.
  void build(std::function<void(const Json&)> built) const;
};

struct JsonInput {
  /// From the file's first byte.
  JsonInput(InputFile& file);
  /// `text` must outlive the input.
  JsonInput(std::string_view text, std::string_view text_name);

  std::string name;
  std::function<std::size_t(char* buffer, std::size_t size)> read;  ///< Fills the buffer, unless the input ends.
};

/// The input is one object, after a UTF-8 byte-order mark if it has one.
/// Throws InputError: "run.json: line 12, at timeline.calls.name[3]: PROBLEM".
void stream_json(const JsonInput& input, JsonToken::Reader each_member, std::function<void()> at_end = {});

}  // namespace gpuwork
