#include "reports/formats/json/timeline_json.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "reports/formats/json/read_json.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork {

GPUWORK_TO_AND_FROM_JSON(Thread, process, id, name, cpu_ns)
GPUWORK_TO_AND_FROM_JSON(Window, process, start_ns, end_ns)

void to_json(Json& json, const Stream& stream) {
  json = json_object({GPUWORK_MEMBERS(stream, process, device, context), {"id", null_if_none(stream.id)}});
  if (stream.multiprocessors != kNone) json["multiprocessors"] = stream.multiprocessors;
}

void from_json(const Json& json, Stream& stream) {
  stream.id = kNone;
  GPUWORK_READ_MEMBERS(json, stream, process, device, context, id, multiprocessors);
  if (stream.multiprocessors != kNone && !journal::GreenContext::is_size(stream.multiprocessors)) {
    throw JsonFault(fmt::format("{} is no number of multiprocessors", stream.multiprocessors));
  }
}

namespace {

/// A time is never missing, and -1 is a time like any other.
bool holds_times(std::string_view column) { return column.ends_with("_ns"); }

/// Hands a long list to the sink in pieces.
template <class Value>
void write_list(const std::vector<Value>& list, std::string_view separator, const ByteSink& sink, const auto& append) {
  constexpr std::size_t kPieceBytes = 1 << 18;
  std::string text = "[";
  for (const Value& value : list) {
    if (text.size() > kPieceBytes) sink(std::exchange(text, {}));
    if (&value != list.data()) text += separator;
    append(text, value);
  }
  sink(text += ']');
}

template <class Value>
void write_column(std::string_view name, const std::vector<Value>& column, const ByteSink& sink) {
  write_list(column, ",", sink, [nullable = !holds_times(name)](std::string& text, Value value) {
    if constexpr (std::is_enum_v<Value>) {
      text.append("\"").append(name_of(value)).append("\"");
    } else if (nullable && std::cmp_equal(value, kNone)) {
      text += "null";
    } else {
      const fmt::format_int digits(value);
      text.append(digits.data(), digits.size());
    }
  });
}

template <class Value>
void read_column(const JsonToken& token, std::vector<Value>& column) {
  if constexpr (std::is_enum_v<Value>) {
    read_token(token, column);
  } else {
    const bool nullable = !holds_times(token.key);
    column.clear();
    const auto add_element = [&column, nullable](const JsonToken& element) {
      column.push_back(narrowed<Value>(nullable && element.type == JsonType::null ? kNone : element.integer()));
    };
    const auto add = [&column](std::span<const std::int64_t> numbers) {
      column.insert(column.end(), numbers.begin(), numbers.end());
    };
    token.elements(add_element, {add, std::numeric_limits<Value>::min(), std::numeric_limits<Value>::max(),
                                 nullable ? std::optional<std::int64_t>(kNone) : std::nullopt});
  }
}

template <class Table>
void read_columns(const JsonToken& token, Table& table) {
  token.members([&table](const JsonToken& member) {
    Table::columns(table, [&](std::string_view name, auto& column) {
      if (name != member.key) return;
      column.reserve(table.size());
      read_column(member, column);
    });
  });
}

void timeline_lists(auto& timeline, auto&& visit) {
  visit("names", timeline.names);
  visit("works", timeline.works);
  visit("threads", timeline.threads);
  visit("streams", timeline.streams);
  visit("windows", timeline.windows);
  visit("frames", timeline.frames);
}

}  // namespace

void write_timeline(const Timeline& timeline, const ByteSink& sink) {
  std::string_view before = "{";
  const auto open_member = [&](std::string_view key, int indent) {
    sink(fmt::format("{}\n{:{}}\"{}\": ", std::exchange(before, ","), "", indent, key));
  };
  timeline_lists(timeline, [&](std::string_view name, const auto& list) {
    open_member(name, 4);
    write_list(list, ",\n      ", sink,
               [](std::string& text, const auto& value) { text += json_text(Json(value), JsonLayout::one_line); });
  });
  Timeline::tables(timeline, [&]<class Table>(std::string_view name, const Table& table) {
    open_member(name, 4);
    before = "{";
    Table::columns(table, [&](std::string_view key, const auto& column) {
      open_member(key, 6);
      write_column(key, column, sink);
    });
    sink("\n    }");
  });
  sink("\n  }");
}

void read_timeline(const JsonToken& token, Timeline& timeline) {
  token.members([&timeline](const JsonToken& member) {
    if (member.type == JsonType::null) return;
    timeline_lists(timeline, [&](std::string_view name, auto& list) {
      if (name == member.key) read_token(member, list);
    });
    Timeline::tables(timeline, [&](std::string_view name, auto& table) {
      if (name == member.key) read_columns(member, table);
    });
  });
}

}  // namespace gpuwork
