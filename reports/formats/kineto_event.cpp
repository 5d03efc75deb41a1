#include "reports/formats/kineto_event.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "reports/formats/kineto_collectives.hpp"
#include "reports/formats/trace_builder.hpp"

namespace gpuwork {
namespace {

constexpr auto kKinetoCategories = std::to_array<std::pair<std::string_view, KinetoCategory>>({
    {"cpu_op", KinetoCategory::torch_operator},
    {"ac2g", KinetoCategory::ignored},
    {"cuda_runtime", KinetoCategory::call},
    {"kernel", KinetoCategory::kernel},
    {"python_function", KinetoCategory::python},
    {"cuda_driver", KinetoCategory::call},
    {"gpu_memcpy", KinetoCategory::copy},
    {"gpu_memset", KinetoCategory::memset},
    {"user_annotation", KinetoCategory::annotation},
    {"gpu_user_annotation", KinetoCategory::ignored},
    {"cuda_sync", KinetoCategory::sync},
    {"overhead", KinetoCategory::overhead},
    {"xpu_runtime", KinetoCategory::call},
    {"Trace", KinetoCategory::span},
    {"Operator", KinetoCategory::torch_operator},
    {"Runtime", KinetoCategory::call},
    {"Kernel", KinetoCategory::kernel},
    {"Memcpy", KinetoCategory::copy},
    {"Memset", KinetoCategory::memset},
});

constexpr auto kKinetoNumbers = std::to_array<std::pair<std::string_view, KinetoArguments::Number KinetoArguments::*>>({
    {"correlation", &KinetoArguments::correlation},
    {"External id", &KinetoArguments::external_id},
    {"device", &KinetoArguments::device},
    {"inDevice", &KinetoArguments::device},
    {"context", &KinetoArguments::context},
    {"inContext", &KinetoArguments::context},
    {"stream", &KinetoArguments::stream},
    {"bytes", &KinetoArguments::bytes},
    {"fromDevice", &KinetoArguments::from_device},
    {"toDevice", &KinetoArguments::to_device},
    {"registers per thread", &KinetoArguments::registers},
    {"shared memory", &KinetoArguments::shared_bytes},
    {"wait_on_stream", &KinetoArguments::event_stream},
    {"wait_on_cuda_event_record_corr_id", &KinetoArguments::event_correlation},
});

KinetoCategory kineto_category(std::string_view name) {
  for (const auto& [word, category] : kKinetoCategories) {
    if (word == name) return category;
  }
  return KinetoCategory::unknown;
}

void read_kineto_dimensions(const JsonToken& token, std::optional<std::array<std::int64_t, 3>>& sizes) {
  if (token.type != JsonType::array) return sizes.reset();
  sizes = {1, 1, 1};
  token.elements([&sizes, count = std::size_t{0}](const JsonToken& size) mutable {
    if (count < sizes->size()) sizes->at(count++) = kineto_number(size).value_or(1);
  });
}

void read_kineto_argument(const JsonToken& member, KinetoArguments& arguments) {
  for (const auto& [word, field] : kKinetoNumbers) {
    if (word == member.key) arguments.*field = kineto_number(member);
  }
  if (member.key == "grid") read_kineto_dimensions(member, arguments.grid);
  if (member.key == "block") read_kineto_dimensions(member, arguments.block);
  if (member.key == "name" && member.type == JsonType::string) arguments.name = member.text;
  read_collective_argument(member, arguments.collective);
}

std::optional<Ns> kineto_time(const JsonToken& token) {
  if (token.type == JsonType::null) return std::nullopt;
  const std::optional<Ns> time = exact_microseconds(token.text);
  if (time) return time;
  throw JsonFault("'" + std::string(token.text.substr(0, 40)) + "' is not a time in microseconds that can be held");
}

bool has_useful_arguments(const KinetoEvent& event) {
  const KinetoCategory category = event.category;
  if (category == KinetoCategory::torch_operator) return event.name.empty() || event.name == "record_param_comms";
  return category != KinetoCategory::ignored && category != KinetoCategory::annotation &&
         category != KinetoCategory::span && category != KinetoCategory::python;
}

}  // namespace

std::optional<Ns> exact_microseconds(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, std::min(text.find('e'), text.find('E')));
  std::int16_t exponent = 0;
  if (digits.size() < text.size()) {
    std::string_view power = text.substr(digits.size() + 1);
    if (power.starts_with('+')) power.remove_prefix(1);
    const auto [end, error] = std::from_chars(power.data(), power.data() + power.size(), exponent);
    if (error != std::errc() || end != power.data() + power.size()) return std::nullopt;
  }
  if (digits.empty()) return std::nullopt;

  const std::size_t point = std::min(digits.find('.'), digits.size());
  std::int64_t whole_digits = static_cast<std::int64_t>(point) + exponent + 3;
  Ns ns = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (i == point) continue;
    const int digit = digits[i] - '0';
    if (digit < 0 || digit > 9 || (whole_digits > 0 && ns >= kLatestTraceNs / 10)) return std::nullopt;
    if (whole_digits > 0) ns = ns * 10 + digit;
    if (whole_digits == 0 && digit >= 5) ++ns;
    --whole_digits;
  }
  for (; whole_digits > 0 && ns > 0; --whole_digits) {
    if (ns >= kLatestTraceNs / 10) return std::nullopt;
    ns *= 10;
  }
  return negative ? -ns : ns;
}

std::optional<std::int64_t> kineto_number(const JsonToken& token) {
  const JsonType type = token.type;
  std::string_view text = token.text;
  if (type == JsonType::string) text.remove_prefix(std::min(text.find_first_of("-0123456789"), text.size()));
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  if (type == JsonType::string || end == text.data() + text.size()) return number;
  const std::optional<Ns> thousandths = exact_microseconds(text);
  return thousandths ? std::optional(*thousandths / 1000) : std::nullopt;
}

void read_kineto_event_member(const JsonToken& member, KinetoEvent& event) {
  const std::string_view key = member.key;
  if (key == "ts") {
    event.start_ns = kineto_time(member);
  } else if (key == "dur") {
    event.duration_ns = kineto_time(member);
  } else if (key == "pid") {
    event.pid = kineto_number(member);
  } else if (key == "tid") {
    event.tid = kineto_number(member);
  } else if (member.type == JsonType::string) {
    if (key == "name") event.name = member.text;
    if (key == "cat") event.category = kineto_category(member.text);
    if (key == "ph") event.phase = member.text.empty() ? '\0' : member.text[0];
  } else if (key == "args" && member.type == JsonType::object && has_useful_arguments(event)) {
    member.members([&event](const JsonToken& argument) { read_kineto_argument(argument, event.arguments); });
  }
}

}  // namespace gpuwork
