#include "reports/present/source_listings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/kernel_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/utf8.hpp"
#include "reports/present/roofline_tables.hpp"
#include "reports/present/source_words.hpp"
#include "reports/qualify/kernel_samples.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {
namespace {

/// So many lines are shown around each that has samples or a cause.
constexpr std::int64_t kContextLines = 3;
constexpr std::size_t kTabWidth = 4, kMostLineCharacters = 300, kListedKernelWidth = 90;

using ListedLines = std::map<std::int64_t, ListedLine>;

std::string shown_source(std::string_view line) {
  std::string text;
  std::size_t column = 0;
  while (!line.empty() && column < kMostLineCharacters) {
    const char32_t c = take_character(line);
    const std::size_t width = c == '\t' ? kTabWidth - column % kTabWidth : 1;
    for (std::size_t i = 0; i < width; ++i) append_character(text, c == '\t' ? ' ' : c);
    column += width;
  }
  return line.empty() ? text : text + "…";
}

std::string cause_remark(const KernelRoofline& kernel, const KernelCause& cause) {
  std::string where = kernel.benchmark.empty() ? "" : " in " + kernel.benchmark;
  if (kernel.shares_name) where += fmt::format(" ({})", launch_cell(kernel.shape, kernel.variant).text);
  const auto [what, advice] = words_of(cause.cause);
  return fmt::format("Cause{}: {}. Evidence: {}. {}", where, what, cause.evidence, advice);
}

/// A cause that several benchmarks or launch shapes have at a line is given once.
std::map<std::string, ListedLines> marked_lines(const KernelSamples& kernel, const Roofline& roofline) {
  std::map<std::string, ListedLines> files;
  for (const auto& [where, line] : kernel.lines) {
    files[where.file][where.line.value_or(0)] = {.share = line.samples / kernel.samples,
                                                 .stall = stall_words(line.stall())};
  }
  std::set<std::pair<SlowCause, SourcePlace>> given;
  for (const KernelRoofline& counted : roofline.kernels) {
    if (counted.kernel != kernel.kernel) continue;
    for (const KernelCause& cause : counted.causes) {
      const std::int64_t line = cause.where.line.value_or(0);
      if (line > 0 && given.emplace(cause.cause, cause.where).second)
        files[cause.where.file][line].remarks.push_back(cause_remark(counted, cause));
    }
  }
  return files;
}

void add_text_and_context(ListedLines& lines, const std::vector<std::string>& text) {
  for (const std::int64_t marked : transformed(lines, &ListedLines::value_type::first)) {
    const std::int64_t last = std::min<std::int64_t>(marked + kContextLines, std::ssize(text));
    for (std::int64_t line = std::max<std::int64_t>(marked - kContextLines, 1); line <= last; ++line) lines[line];
  }
  for (auto& [number, line] : lines) line.text = shown_source(text[number - 1]);
}

/// Without its text, a file still has the figures of its lines.
ListedFile listed_file(const std::string& path, ListedLines lines, const SourceFile& source) {
  const bool found_elsewhere = !source.name.empty() && source.name != path;
  ListedFile file{.title = found_elsewhere ? fmt::format("{}, built as {}", source.name, path) : path};
  const std::int64_t last = lines.rbegin()->first;
  if (!source.fault.empty()) {
    file.fault = fmt::format("{} {}.", source.name.empty() ? path : source.name, source.fault);
  } else if (last > std::ssize(source.lines)) {
    file.fault = fmt::format("{} has {}, but the kernel has a line {}, so it is not the file that was built.",
                             source.name, counted(std::ssize(source.lines), "line"), last);
  } else {
    add_text_and_context(lines, source.lines);
  }
  file.lines = std::move(lines);
  return file;
}

std::string listing_note(const KernelSamples& kernel) {
  constexpr double kLeastNotedShare = 0.01;
  double unlisted = 1;
  for (const auto& [where, line] : kernel.lines) unlisted -= line.samples / kernel.samples;
  std::string note = counted(std::llround(std::min(kernel.samples, 1e18)), "sample");
  if (kernel.modules.size() > 1) note += fmt::format(" of {} kernels with this name", kernel.modules.size());
  if (unlisted >= kLeastNotedShare) note += fmt::format(", {} of them without a line", format_percent(unlisted));
  return note;
}

}  // namespace

std::vector<Listing> source_listings(const Summary& summary, SourceFiles& files) {
  const std::vector<KernelSamples> kernels = samples_by_kernel(summary.source_lines);
  const KernelNames names(
      transformed(kernels, [](const KernelSamples& each) { return std::string_view(each.kernel); }));
  return transformed(kernels, [&](const KernelSamples& kernel) {
    Listing listing{names.shorten(kernel.kernel, kListedKernelWidth), listing_note(kernel)};
    for (auto& [path, lines] : marked_lines(kernel, summary.qualification.roofline))
      listing.files.push_back(listed_file(path, std::move(lines), files.find(path)));
    return listing;
  });
}

Result with_listings(Result result, std::vector<Listing> listings) {
  if (listings.empty()) return result;
  result.document = [plain = std::move(result.document), listings = std::move(listings)](Depth depth) {
    Document document = plain(depth);
    document.add(Topic::source,
                 Prose{{{"A bar is a line's share of its kernel's samples, and a line may wait because of another's "
                         "work. If a file was changed between the build and the making of this page, the figures "
                         "stand at the wrong lines.",
                         Tone::faint}}},
                 Depth::appendix);
    for (const Listing& listing : listings) document.add(Topic::source, listing, Depth::appendix);
    return document;
  };
  return result;
}

}  // namespace gpuwork
