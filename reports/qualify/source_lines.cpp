#include "reports/qualify/source_lines.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace gpuwork {
namespace {

struct SampledKernel {
  double samples = 0;
  std::map<SourcePlace, SourceLine> lines;
};

/// A filter takes a kernel's launches away, and leaves its name.
std::set<std::string_view> filtered_out(const Run& run) {
  std::set<std::string_view> names;
  for (const Work& work : run.timeline.works) names.insert(work.name);
  for (const Index work : std::set(run.timeline.operations.work.begin(), run.timeline.operations.work.end()))
    names.erase(run.timeline.works[work].name);
  return names;
}

}  // namespace

SourcePlace place_in_source(const CodeProfile& code, const Instruction& instruction, const CodeBoundary& boundary) {
  if (instruction.place == kNone || code.places[instruction.place].empty()) return {.offset = instruction.offset};
  const std::vector<Frame>& frames = code.places[instruction.place];
  const auto own = std::find_if(frames.rbegin(), frames.rend(), [&](const Frame& each) { return boundary.owns(each); });
  const Frame& frame = own == frames.rend() ? frames.front() : *own;
  return {frame.file, frame.line};
}

std::vector<SourceLine> find_source_lines(const Run& run, const CodeBoundary& boundary) {
  if (run.sampled_code.empty()) return {};
  const std::set<std::string_view> left_out = filtered_out(run);
  std::map<std::pair<std::string_view, std::int64_t>, SampledKernel> kernels;
  for (const CodeProfile& code : run.sampled_code) {
    if (left_out.contains(code.function)) continue;
    SampledKernel& kernel = kernels[{code.function, code.module}];
    for (const Instruction& instruction : code.instructions) {
      const SourcePlace where = place_in_source(code, instruction, boundary);
      SourceLine& line = kernel.lines.try_emplace(where, SourceLine{code.function, code.module, where}).first->second;
      for (const auto& [reason, samples] : instruction.values) {
        const std::int64_t added = std::min(samples, kMostOfAnInstruction - line.samples);
        line.stalls[reason] += added;
        line.samples += added;
        kernel.samples += static_cast<double>(added);
      }
    }
  }

  std::vector<SampledKernel*> by_samples;
  for (SampledKernel& kernel : std::views::values(kernels)) by_samples.push_back(&kernel);
  std::ranges::stable_sort(by_samples, std::greater{}, &SampledKernel::samples);
  std::vector<SourceLine> lines;
  for (SampledKernel* kernel : by_samples) {
    const auto first = std::ssize(lines);
    for (SourceLine& line : std::views::values(kernel->lines)) {
      if (line.samples == 0) continue;
      line.share = static_cast<double>(line.samples) / kernel->samples;
      line.stall = std::ranges::max_element(line.stalls, {}, [](const auto& each) { return each.second; })->first;
      if (line.where.line || line.share >= kLeastInstructionShare) lines.push_back(std::move(line));
    }
    std::ranges::stable_sort(lines.begin() + first, lines.end(), std::greater{}, &SourceLine::samples);
  }
  return lines;
}

}  // namespace gpuwork
