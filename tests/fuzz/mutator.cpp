// Changes JSON text so that it mostly stays JSON, and leaves the other changes to libFuzzer.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace gpuwork::fuzz {
namespace {

/// The edges of the model's types and limits, also as Kineto's microseconds and NVBench's seconds.
constexpr auto kEdgeNumbers = std::to_array<std::string_view>({"0",
                                                               "0",
                                                               "1",
                                                               "2",
                                                               "-1",
                                                               "-2",
                                                               "0.5",
                                                               "1e-9",
                                                               "1e-300",
                                                               "1e300",
                                                               "1.7e308",
                                                               "NaN",
                                                               "null",
                                                               "65536",
                                                               "2147483647",
                                                               "4294967295",
                                                               "9007199",
                                                               "9007199254740",
                                                               "4503599627370496",
                                                               "9007199254740992",
                                                               "-9007199254740992",
                                                               "3999999999999999",
                                                               "4611686018427387903",
                                                               "-4611686018427387903",
                                                               "9223372036854775807",
                                                               "-9223372036854775808"});

struct Span {
  std::size_t start = 0, size = 0;
};

/// Numbers inside strings count too: NVBench's are, and so are those of a journal's documents.
struct Pieces {
  std::vector<Span> numbers, strings, containers;
};

// Coverage of the mutator would only slow it down.
__attribute__((no_sanitize("coverage"))) Pieces find_pieces(std::string_view text) {
  Pieces pieces;
  std::vector<std::size_t> open;
  std::size_t quote = std::string::npos, number = std::string::npos;
  for (std::size_t i = 0; const char c : text) {
    const bool digit = (c >= '0' && c <= '9') || c == '-';
    if (number == std::string::npos) {
      if (digit) number = i;
    } else if (!digit && c != '.' && c != 'e') {
      pieces.numbers.push_back({number, i - number});
      number = std::string::npos;
    }
    if (c == '"') {
      if (quote != std::string::npos) pieces.strings.push_back({quote, i + 1 - quote});
      quote = quote == std::string::npos ? i : std::string::npos;
    } else if (c == '{' || c == '[') {
      open.push_back(i);
    } else if ((c == '}' || c == ']') && !open.empty()) {
      pieces.containers.push_back({open.back(), i + 1 - open.back()});
      open.pop_back();
    }
    ++i;
  }
  return pieces;
}

void change_one_piece(std::string& text, std::minstd_rand& random) {
  const Pieces pieces = find_pieces(text);
  const auto any_of = [&](const std::vector<Span>& spans) {
    return spans.empty() ? Span{} : spans[random() % spans.size()];
  };
  const auto text_of = [&](Span span) { return text.substr(span.start, span.size); };
  const auto replace = [&](Span span, std::string_view with) { text.replace(span.start, span.size, with); };
  const Span number = any_of(pieces.numbers), string = any_of(pieces.strings), container = any_of(pieces.containers);
  const bool is_element =
      container.start > 0 && text[text.find_last_not_of(" \n", container.start - 1) % text.size()] != ':';
  switch (random() % 10) {
    case 0:
      return replace(number, text_of(any_of(pieces.numbers)));
    case 1:
      return replace(number, std::to_string(random() >> (random() % 31)));
    case 2:
      return replace(string, text_of(any_of(pieces.strings)));
    case 3:
      return replace(string, random() % 2 == 0 ? R"("")" : R"("<\u0000|\n\"&\u202e\udc00 at 0x1#1")");
    case 4:
      return replace(container, is_element ? text_of(container) + "," + text_of(container) : "null");
    case 5:
      if (is_element && text[container.start + container.size] == ',')
        return replace({container.start, container.size + 1}, "");
      return replace(container, text[container.start] == '{' ? "{}" : "[]");
    default:
      return replace(number, kEdgeNumbers.at(random() % kEdgeNumbers.size()));
  }
}

}  // namespace
}  // namespace gpuwork::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 5 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::string text(data, data + size);
  for (auto changes = 1 + random() % 3; changes > 0; --changes) gpuwork::fuzz::change_one_piece(text, random);
  return text.copy(reinterpret_cast<char*>(data), max_size);
}
