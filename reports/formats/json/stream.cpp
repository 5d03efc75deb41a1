#include "reports/formats/json/stream.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "reports/base/error.hpp"
#include "reports/formats/json/compact_integers.hpp"
#include "reports/formats/json/read_json.hpp"
#include "reports/model/check.hpp"

namespace gpuwork {
namespace {

void check_value_size(std::size_t bytes) {
  if (bytes > kMaxNameBytes) throw JsonFault(fmt::format("a value of over {} MiB", kMaxNameBytes >> 20));
}

/// The piece of the input that the parser is in.
class JsonBuffer {
 public:
  explicit JsonBuffer(const JsonInput& input) : input_(input) {}

  /// At the end of the input it is one zero byte, as RapidJSON expects. It starts with the last `kept` bytes of this
  /// one.
  std::string_view next_piece(std::size_t kept = 0) {
    check_value_size(pieces_in_value_++ * kPieceBytes);
    line_at(bytes_.data() + size_ - kept);
    counted_ = 0;
    std::memmove(bytes_.data(), bytes_.data() + size_ - kept, kept);
    size_ = kept + input_.read(bytes_.data() + kept, kPieceBytes - kept);
    bytes_[size_] = 0;
    return {bytes_.data(), std::max<std::size_t>(size_, 1)};
  }

  /// Each call must be further on than the last.
  std::int64_t line_at(const char* place) {
    const std::string_view passed(bytes_.data(), place);
    while ((counted_ = passed.find('\n', counted_) + 1) > 0) ++line_;
    counted_ = passed.size();
    return line_;
  }

  void value_ended() { pieces_in_value_ = 0; }
  [[nodiscard]] bool ended() const { return size_ == 0; }

 private:
  static constexpr std::size_t kPieceBytes = 1 << 16;

  const JsonInput& input_;
  std::vector<char> bytes_ = std::vector<char>(kPieceBytes + 1);
  std::size_t size_ = 0, counted_ = 0, pieces_in_value_ = 0;
  std::int64_t line_ = 1;
};

/// RapidJSON's input stream.
struct JsonBytes {
  using Ch = char;
  JsonBuffer* buffer;
  const char *next = nullptr, *end = nullptr;

  void refill() {
    const std::string_view piece = buffer->next_piece(end - next);
    next = piece.data();
    end = next + piece.size();
  }
  [[nodiscard]] char Peek() const { return *next; }
  char Take() {
    const char byte = *next;
    if (++next == end) refill();
    return byte;
  }
  static std::size_t Tell() { return 0; }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*unused*/) {}
  static std::size_t PutEnd(char* /*unused*/) { return 0; }
};

}  // namespace
}  // namespace gpuwork

/// Lets the parser keep the stream in registers while it is in a string or number.
template <>
struct rapidjson::StreamTraits<gpuwork::JsonBytes> {
  static constexpr int copyOptimization = 1;
};

namespace gpuwork {
namespace {

template <class Number>
bool parses_whole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size();
}

Json number_json(std::string_view text) {
  if (std::int64_t whole = 0; parses_whole(text, whole)) return whole;
  double number = 0;
  if (!parses_whole(text, number)) return NAN;
  // A long double holds every 64-bit integer exactly.
  long double exact = 0;
  const bool whole = number == std::trunc(number) && parses_whole(text, exact) && exact == std::trunc(exact);
  return whole && std::abs(exact) < 0x1p63L ? Json(static_cast<std::int64_t>(exact)) : Json(number);
}

/// An object or array is empty.
Json token_json(const JsonToken& token) {
  if (token.type == JsonType::number) return number_json(token.text);
  if (token.type == JsonType::string) return token.text;
  if (token.type == JsonType::boolean) return token.text == "true";
  if (token.type == JsonType::null) return nullptr;
  return token.type == JsonType::array ? Json::array() : Json::object();
}

/// RapidJSON's handler. It knows the place in the document, and passes each value on to a reader or into a Json.
class JsonHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonHandler> {
 public:
  JsonHandler(const JsonInput& input, JsonToken::Reader read_root) : name_(input.name), buffer_(input) {
    levels_[0].contents.each = std::move(read_root);
  }

  void parse() {
    bytes_.refill();
    if (std::string_view(bytes_.next, bytes_.end).starts_with("\xEF\xBB\xBF")) {
      for (int i = 0; i < 3; ++i) bytes_.Take();
    }
    try {
      constexpr unsigned kFlags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag;
      const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(bytes_, *this);
      if (!buffer_.ended())
        throw JsonSyntaxError(fmt::format("{}: {}: {}", name_, place(""), syntax_fault(result.Code())));
      if (result.IsError()) throw JsonFault("the file ends too early");
    } catch (const JsonFault& fault) {
      throw InputError(fmt::format("{}: {}: {}", name_, place(fault.path), fault.what()));
    }
  }

  bool Null() { return plain(JsonType::null, ""); }
  bool Bool(bool value) { return plain(JsonType::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, std::size_t size, bool /*copy*/) { return plain(JsonType::number, {text, size}); }
  bool String(const char* text, std::size_t size, bool /*copy*/) { return plain(JsonType::string, {text, size}); }
  bool StartObject() { return open(JsonType::object); }
  bool StartArray() { return open(JsonType::array); }
  bool EndObject(std::size_t /*count*/) { return close(); }
  bool EndArray(std::size_t /*count*/) { return close(); }
  bool Key(const char* text, std::size_t size, bool /*copy*/) {
    level_->key.assign(text, size);
    buffer_.value_ended();
    return true;
  }

 private:
  /// An object or array that is open. The first stands for the file.
  struct Level {
    JsonType type = JsonType::null;
    std::size_t count = 0;  ///< Of the values that have ended.
    std::string key;
    JsonToken::Contents contents;
    bool is_built = false;
    std::vector<std::pair<std::string, Json>> built;  ///< A Json object would copy its members each time it grew.
  };

  bool plain(JsonType type, std::string_view text) {
    check_value_size(text.size());
    const JsonToken token{type, level_->key, text};
    if (level_->is_built) {
      level_->built.emplace_back(level_->key, token_json(token));
    } else if (level_->contents.each) {
      level_->contents.each(token);
    }
    return end_value();
  }

  bool open(JsonType type) {
    if (level_ == &levels_.back()) throw JsonFault(fmt::format("nested over {} levels deep", kMaxJsonDepth));
    Level& inner = level_[1];
    inner.type = type;
    inner.count = 0;
    inner.key.clear();
    inner.contents = {};
    if (level_->contents.each) level_->contents.each({type, level_->key, "", &inner.contents});
    inner.is_built = level_->is_built || inner.contents.built;
    if (inner.contents.built) inner_first_line_ = buffer_.line_at(bytes_.next);
    level_ = &inner;
    if (inner.contents.integers.add) read_compact_integers();
    return true;
  }

  /// Most of a report is lists such as [17,null,4], and RapidJSON would double the time of `show`. This takes a list's
  /// first elements while they are written just so. The parser gets the rest, and always the last one.
  void read_compact_integers() {
    const IntegerReader& reader = level_->contents.integers;
    for (std::size_t count = 1; count > 0 && !buffer_.ended();) {
      if (bytes_.end - bytes_.next < kCompactIntegerRoom) bytes_.refill();
      std::array<std::int64_t, 512> numbers;  // NOLINT(*-member-init): only what is taken is read.
      count = take_compact_integers(bytes_.next, bytes_.end, reader, numbers);
      reader.add(std::span(numbers).first(count));
      level_->count += count;
      buffer_.value_ended();
    }
  }

  bool close() {
    Level& inner = *level_--;
    if (level_->is_built) {
      level_->built.emplace_back(level_->key, take_built(inner));
    } else if (inner.is_built) {
      first_line_ = inner_first_line_;
      inner.contents.built(take_built(inner));
      first_line_ = 0;
    } else if (inner.contents.at_end) {
      inner.contents.at_end();
    }
    return end_value();
  }

  bool end_value() {
    ++level_->count;
    buffer_.value_ended();
    return true;
  }

  static Json take_built(Level& level) {
    auto& built = level.built;
    Json json;
    if (level.type == JsonType::object) {
      json = Json::object_t(std::make_move_iterator(built.begin()), std::make_move_iterator(built.end()));
    } else {
      Json::array_t elements;
      elements.reserve(built.size());
      for (auto& element : built) elements.push_back(std::move(element.second));
      json = std::move(elements);
    }
    built.clear();
    return json;
  }

  [[nodiscard]] std::string syntax_fault(rapidjson::ParseErrorCode code) const {
    const std::string_view rest = std::string_view(bytes_.next, bytes_.end).substr(0, 20);
    const std::string_view word(rest.begin(), std::ranges::find_if(rest, [](char c) { return c < ' ' || c > '~'; }));
    const std::string found =
        word.empty() ? fmt::format("the byte {:#04x}", static_cast<unsigned char>(rest[0])) : fmt::format("'{}'", word);
    if (level_ != levels_.data()) return fmt::format("not JSON at {}: {}", found, rapidjson::GetParseError_En(code));
    return fmt::format("expected {}, found {}", level_->count == 0 ? "an object" : "the end of the file", found);
  }

  std::string place(const std::string& inner_path) {
    constexpr std::ptrdiff_t kLevelsShown = 12;
    std::string path;
    for (const Level& level : std::span(&levels_[1], std::min(level_ - levels_.data(), kLevelsShown))) {
      if (level.type == JsonType::array) path += fmt::format("[{}]", level.count);
      if (!level.key.empty()) path += "." + level.key.substr(0, 60);
    }
    path += inner_path;
    const std::int64_t line = buffer_.line_at(bytes_.next);
    const std::string lines = first_line_ == 0 || first_line_ == line
                                  ? fmt::format("line {}", line)
                                  : fmt::format("lines {} to {}", first_line_, line);
    return path.empty() ? lines : fmt::format("{}, at {}", lines, path.substr(1));
  }

  std::string_view name_;
  JsonBuffer buffer_;
  JsonBytes bytes_{&buffer_};
  std::vector<Level> levels_ = std::vector<Level>(kMaxJsonDepth + 1);
  Level* level_ = levels_.data();
  std::int64_t inner_first_line_ = 0;  ///< Of the value that is being built,
  std::int64_t first_line_ = 0;        ///< and of the one that is being read.
};

}  // namespace

void JsonToken::members(Reader each, std::function<void()> at_end) const {
  if (type != JsonType::object) refuse_type(token_json(*this), "an object");
  contents->each = std::move(each);
  contents->at_end = std::move(at_end);
}

void JsonToken::elements(Reader each, IntegerReader integers) const {
  if (type != JsonType::array) refuse_type(token_json(*this), "an array");
  contents->each = std::move(each);
  contents->integers = std::move(integers);
}

std::string_view JsonToken::string() const {
  if (type != JsonType::string) refuse_type(token_json(*this), "a string");
  return text;
}

std::int64_t JsonToken::integer() const {
  std::int64_t whole = 0;
  if (type != JsonType::number || !parses_whole(text, whole)) read_json(token_json(*this), whole);
  return whole;
}

void JsonToken::build(std::function<void(const Json&)> built) const {
  if (contents == nullptr) return built(token_json(*this));
  contents->built = std::move(built);
}

JsonInput::JsonInput(InputFile& file) : name(file.name()), read(std::bind_front(&InputFile::read, &file)) {
  file.rewind();
}

JsonInput::JsonInput(std::string_view text, std::string_view text_name)
    : name(text_name), read([text](char* buffer, std::size_t size) mutable {
        const std::size_t copied = text.copy(buffer, size);
        text.remove_prefix(copied);
        return copied;
      }) {}

void stream_json(const JsonInput& input, JsonToken::Reader each_member, std::function<void()> at_end) {
  JsonHandler(input, [&](const JsonToken& root) { root.members(std::move(each_member), std::move(at_end)); }).parse();
}

}  // namespace gpuwork
