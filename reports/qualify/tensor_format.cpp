#include "reports/qualify/tensor_format.hpp"

#include <algorithm>
#include <cctype>

#include "reports/model/tensor_operations.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

/// Empty for FP64, which has no row, and for a sum over formats.
std::string format_of_kinds(int kinds) {
  using namespace counter::tensor;
  const auto only = [&](int allowed) { return (kinds & ~allowed) == 0; };
  if (only(kTf32)) return "tf32";
  if (only(kBf16)) return "bf16";
  if (only(kFp16To16 | kFp16To32)) return "fp16";
  // Outside the instructions of its own, FP4 runs at the rate of FP8, as FP6 does.
  if (only(kFp8To16 | kFp8To32 | kFp4Or6To16 | kFp4Or6To32)) return "fp8";
  return only(kFp4) ? "fp4" : "";
}

}  // namespace

std::string declared_tensor_format(const Benchmark& benchmark) {
  return benchmark.workload == "limit_tensor" ? word_param(benchmark, "format") : "";
}

std::string counted_tensor_format(const std::map<std::string, double>& counters) {
  std::map<std::string, double> by_format;
  double all = 0;
  for (const char* name : counter::tensor_operations([&](const char* each) { return counters.contains(each); })) {
    const auto* entry =
        std::ranges::find(counter::tensor::kOperations, std::string_view(name), &counter::tensor::Operations::name);
    by_format[format_of_kinds(entry->kinds)] += counters.at(name);
    all += counters.at(name);
  }
  const auto most = std::ranges::find_if(by_format, [&](const auto& entry) { return entry.second > 0.9 * all; });
  return most == by_format.end() ? "" : most->first;
}

std::string tensor_title(const std::string& format) {
  std::string title = format;
  for (char& letter : title) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return title + " tensor";
}

}  // namespace gpuwork
