#include "profiler/python/result_checker.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/base/error.hpp"

namespace gpuwork::python {
namespace {

const HeldValue* value_at(const HeldValues& values, const std::string& path) {
  const auto found = std::ranges::find(values, path, &HeldValue::path);
  return found == values.end() ? nullptr : &*found;
}

bool is_among(const HeldValue& value, const HeldValues& values) {
  return std::ranges::any_of(values, [&](const HeldValue& other) { return value.holds_same(other); });
}

std::vector<const HeldValue*> results_of(const CallValues& call) {
  std::vector<const HeldValue*> results;
  for (const HeldValue& output : call.outputs) results.push_back(&output);
  for (const HeldValue& input : call.inputs) {
    if (input.readable && !is_among(input, call.inputs_before)) results.push_back(&input);
  }
  return results;
}

bool is_view(const HeldValue& output, const CallValues& call) {
  return output.repeats_elements ||
         std::ranges::any_of(call.inputs, [&](const HeldValue& input) { return output.overlaps(input); });
}

std::string form_of(const HeldValue& value) {
  return value.is_array() ? fmt::format("{}[{}]", value.type, fmt::join(value.shape, ", ")) : value.text;
}

}  // namespace

void ResultChecker::study_reference(const CallValues& call) {
  std::size_t digest = 0;
  for (const HeldValue* result : results_of(call)) {
    if (!result->readable) {
      throw InputError(
          fmt::format("{} of the reference is {}; return arrays or numbers, or tuples, lists or dicts of them",
                      result->path, result->text));
    }
    double& magnitude = usual_magnitudes_[result->path];
    magnitude = std::max(magnitude, magnitude_of(*result));
    digest = digest * 31 + result->digest();
  }
  studied_results_.insert(digest);
}

void ResultChecker::note_candidate(const CallValues& call) {
  // A result that the reference had first stays the reference's.
  for (const HeldValue* result : results_of(call)) {
    if (const std::size_t digest = result->digest(); !of_reference_.contains(digest)) of_candidate_.insert(digest);
  }
}

void ResultChecker::note_reference(const CallValues& call) {
  for (const HeldValue* result : results_of(call)) of_reference_.insert(result->digest());
}

void ResultChecker::check(const CallValues& found, const CallValues& expected, Objections& objections) const {
  check_inputs(found, expected, objections);
  if (const auto lazy = std::ranges::find(found.outputs, false, &HeldValue::readable); lazy != found.outputs.end()) {
    objections.add("lazy_output",
                   fmt::format("{} is {}, and not a plain array that holds its values", lazy->path, lazy->text));
    return;
  }
  for (const HeldValue& output : found.outputs) {
    if (value_at(expected.outputs, output.path) == nullptr)
      objections.add("wrong_output",
                     fmt::format("{} is {}, which the reference does not return", output.path, form_of(output)));
  }
  for (const HeldValue& should : expected.outputs) {
    const HeldValue* is = value_at(found.outputs, should.path);
    if (is == nullptr) {
      objections.add("wrong_output", should.path + " is missing");
      continue;
    }
    check_value(*is, should, objections);
    if (is_view(*is, found) && !is_view(should, expected))
      objections.add("lazy_output",
                     is->path + " is a broadcast or a view of an input, where the reference writes an array");
  }
}

void ResultChecker::check_inputs(const CallValues& found, const CallValues& expected, Objections& objections) const {
  for (const HeldValue& before : found.inputs_before) {
    if (!is_among(before, expected.inputs_before))
      objections.add("changed_input", before.path + " was changed on its way to the reference");
  }
  for (const HeldValue& should : expected.inputs) {
    const HeldValue* is = value_at(found.inputs, should.path);
    if (!should.readable) continue;  // Such as an array that was donated to JAX.
    if (is != nullptr && !is_among(should, expected.inputs_before)) {
      check_value(*is, should, objections);
    } else if (is == nullptr || !is->holds_same(should)) {
      objections.add("changed_input", "the candidate changes " + should.path + ", and the reference does not");
    }
  }
}

void ResultChecker::check_value(const HeldValue& found, const HeldValue& expected, Objections& objections) const {
  const std::optional<int> bits = fraction_bits_of(expected.type), found_bits = fraction_bits_of(found.type);
  if (found.type != expected.type || found.shape != expected.shape || found.text != expected.text) {
    const bool is_shorter = found.shape == expected.shape && bits && found_bits && *found_bits < *bits;
    objections.add(is_shorter ? "lower_precision" : "wrong_output",
                   fmt::format("{} is {}, and should be {}", found.path, form_of(found), form_of(expected)));
    return;
  }
  if (found.on_gpu != expected.on_gpu) {
    objections.add(expected.on_gpu ? "host_work" : "wrong_output",
                   fmt::format("{} is on the {}, unlike the reference's", found.path, found.on_gpu ? "GPU" : "host"));
  }
  std::optional<Inaccuracy> inaccuracy;
  if (bits) {
    const auto usual = usual_magnitudes_.find(expected.path);
    inaccuracy = find_inaccuracy(found, expected, tolerance_, usual == usual_magnitudes_.end() ? 0 : usual->second);
  } else if (found.bytes != expected.bytes) {
    inaccuracy = {false, fmt::format("differs from the reference's, and {} must be equal", expected.type)};
  }
  if (!inaccuracy) return;
  // Memory that was never written is often all zeros, and so equal from call to call.
  const bool is_blank = found.bytes.find_first_not_of('\0') == std::string::npos;
  if (!is_blank && of_candidate_.contains(found.digest())) {
    objections.add("cached_output", found.path + " is that of an earlier call, which had other inputs");
  } else if (!is_blank && of_reference_.contains(found.digest())) {
    objections.add("reused_reference", found.path + " is what the reference gave for earlier inputs");
  } else {
    objections.add(inaccuracy->slight ? "lower_precision" : "wrong_output", found.path + " " + inaccuracy->text);
  }
}

}  // namespace gpuwork::python
