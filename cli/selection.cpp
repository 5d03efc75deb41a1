#include "cli/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/print.hpp"
#include "reports/base/error.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/pattern.hpp"
#include "reports/base/quantity.hpp"
#include "reports/measure/steps.hpp"

namespace gpuwork::cli {
namespace {

/// A report's paths are whole, so one that starts at the working folder is made whole too.
std::string code_path_part(const std::string& given) {
  if (given.empty()) throw InputError("--own-code and --library-code each need a part of a path");
  const std::filesystem::path path(given);
  return *path.begin() == "." || *path.begin() == ".." ? std::filesystem::absolute(path).lexically_normal().string()
                                                       : given;
}

}  // namespace

Option run_files_option(std::vector<std::string>& files) {
  return {.names = "FILE",
          .target = &files,
          .help = "Reports, journals, other tools' files, folders of them, or - for standard input",
          .required = true};
}

std::vector<Option> Selection::after(std::vector<Option> options) {
  options = filters_after(std::move(options));
  options.insert(
      options.end(),
      {{"--own-code", &code_.own, "Name lines in files with this in their path, even if installed; * matches", "PATH"},
       {"--library-code", &code_.library, "Name the callers of files with this in their path instead", "PATH"}});
  return options;
}

std::vector<Option> Selection::filters_after(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"--step", &step_, "The range that marks one step of the job", "RANGE"},
                  {"--device", &filter_.devices, "Only this GPU: its id, HOST:ID, or the start of its UUID", "GPU"},
                  {"--range", &filter_.ranges, "Only work launched in ranges of this name; * and ? match", "NAME"},
                  {"--kernel", &filter_.kernels, "Only kernels with this in their name; * and ? match", "TEXT"},
                  {"--from", &from_, "Only work that starts at or after this time, such as 1.5s", "TIME"},
                  {"--to", &to_, "Only work that starts before this time", "TIME"}});
  return options;
}

AnalysisOptions Selection::options() const {
  AnalysisOptions options{
      filter_, step_, {transformed(code_.own, code_path_part), transformed(code_.library, code_path_part)}};
  if (!from_.empty()) options.filter.from_ns = parse_duration_ns(from_);
  if (!to_.empty()) options.filter.to_ns = parse_duration_ns(to_);
  if (const Interval window = options.filter.window(); window.start >= window.end)
    throw InputError("--from must be earlier than --to");
  return options;
}

Run Selection::of(Run run) const {
  if (!options().filter.empty() && run.source != "record" && !run.benchmarks.empty()) {
    throw InputError("these filters cut a recorded timeline; choose benchmarks with `gpuwork bench --filter`");
  }
  filter_run(run, options().filter);
  return run;
}

Run Selection::of_timeline(Run run) const {
  filter_run(run, options().filter);
  warn_of_idle_paths({&run});
  return run;
}

void Selection::warn_of_idle_step(const Run& run) const {
  const auto fits = [&](Index name) { return marks_step(run.timeline.names[name], step_); };
  if (step_.empty() || std::ranges::any_of(run.timeline.ranges.name, fits)) return;
  print_warning("--step has no effect, because no range is called '" + step_ + "'");
}

void Selection::warn_of_idle_paths(const std::vector<const Run*>& runs) const {
  std::set<std::string_view> files;
  const auto add = [&](const std::vector<Frame>& frames) {
    for (const Frame& frame : frames) files.insert(frame.file);
  };
  for (const Run* run : runs) {
    add(run->timeline.frames);
    for (const CodeProfile& sampled : run->sampled_code) std::ranges::for_each(sampled.places, add);
  }
  const CodeBoundary code = options().code;
  for (const auto& [option, parts] : {std::pair("--own-code", code.own), {"--library-code", code.library}}) {
    for (const std::string& part : parts) {
      if (std::ranges::any_of(files, [&](std::string_view file) { return fits_pattern("*" + part + "*", file); }))
        continue;
      print_warning(
          fmt::format("{} '{}' has no effect, because {}", option, part,
                      files.empty() ? "there are no call stacks" : "no file in the call stacks has that in its path"));
    }
  }
}

}  // namespace gpuwork::cli
