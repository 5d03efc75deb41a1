// An input is either refused with its name, or gives a run that every command can use and that reads back the same.
//
// GPUWORK_FUZZ_READER names the reader, GPUWORK_FUZZ_BASE is a sound input to compare with, and TMPDIR is emptied by
// the caller.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>
#include <sstream>
#include <string>

#include "reports/base/error.hpp"
#include "reports/base/input_file.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/load.hpp"
#include "reports/formats/perfetto.hpp"
#include "reports/gate/comparison.hpp"
#include "reports/gate/history.hpp"
#include "reports/model/merge.hpp"
#include "reports/qualify/fleet.hpp"
#include "reports/render/folded.hpp"
#include "reports/render/output_format.hpp"
#include "reports/summary/report_writer.hpp"
#include "tests/fuzz/input_files.hpp"

namespace gpuwork::fuzz {
namespace {

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "fault: %s\n", fault);
  std::abort();
}

const char* setting(const char* variable) {
  const char* value = std::getenv(variable);
  require(value != nullptr, "run it through scripts/fuzz");
  return value;
}

std::filesystem::path scratch_file(const char* name) {
  return std::filesystem::temp_directory_path() / (name + std::to_string(getpid()));
}

std::string text_in(const std::filesystem::path& path) {
  InputFile input(path);
  const std::span<char> bytes = input.mapped();
  return {bytes.begin(), bytes.end()};
}

std::optional<Run> load_text(std::string_view text) {
  const std::filesystem::path path = scratch_file("input");
  bool written = false;
  try {
    write_input(setting("GPUWORK_FUZZ_READER"), text, path);
    written = true;
    return load_run(path);
  } catch (const InputError& error) {
    require(!written || std::string_view(error.what()).starts_with(path.native()), "a refusal does not name the file");
    return std::nullopt;
  }
}

void require_json(std::string_view text) { require(Json::accept(text), "an output is not strict JSON"); }

void export_trace(const Run& run) {
  std::string trace;
  write_perfetto(run, [&](std::string_view piece) { trace += piece; });
  require_json(trace);
}

void export_folded(const Run& run) {
  std::string lines;
  write_folded(run, [&](std::string_view piece) { lines += piece; });
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t last = line.find_last_not_of("0123456789");
    require(last != std::string::npos && last + 1 < line.size() && line[last] == ' ', "a folded line has no weight");
  }
}

void write_and_read_back(const Run& run, const Summary& summary) {
  const std::filesystem::path path = scratch_file("report");
  write_report(run, summary, path);
  const bool same = load_run(path) == run;
  require(same || text_in(path).find("\uFFFD") != std::string::npos, "the report reads back as another run");
}

void compare(const Run& base, const Run& changed, const char* format) {
  const Comparison comparison = compare_runs(base, changed);
  const Result result = result_of(comparison, base, changed);
  for (const char* other : {format, "csv", "junit"}) render(result, other);
  require_json(render(result, "json"));
}

void follow_and_survey(const Run& base, const Run& changed, const char* format) {
  const HistoryEntry before = history_entry("base", base), after = history_entry("new", changed);
  render(result_of(build_history({before, before, before, after, after, after})), format);

  const FleetReport usual{"base", base.complete(), profile_gpus(base)};
  render(result_of(survey_fleet({usual, usual, {"new", changed.complete(), profile_gpus(changed)}})), format);
}

std::optional<Run> merged(const Run& first, const Run& second) {
  try {
    return merge_runs({first, second});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void try_text(std::string_view text) {
  static const Run base = load_text(text_in(setting("GPUWORK_FUZZ_BASE"))).value();
  const std::optional<Run> run = load_text(text);
  // A few bytes of a journal can ask for a million repetitions, which is allowed but slow.
  if (!run || run->repetitions.size() > 1000) return;
  // Each input is summarised and then takes one of the ways on, always the same one. Pages are by far the slowest.
  std::minstd_rand random(std::hash<std::string_view>()(text));
  const char* format = random() % 2 == 0 ? "text" : "markdown";
  const Summary summary = summarize(*run);
  if (random() % 40 == 0) format = "html";
  switch (random() % 6) {
    case 0:
      render(result_of(*run, summary), format);
      export_folded(*run);
      return export_trace(*run);
    case 1:
      return write_and_read_back(*run, summary);
    case 2:
      return compare(base, *run, format);
    case 3:
      return compare(*run, base, format);
    case 4:
      return follow_and_survey(base, *run, format);
    default:
      if (const auto repeated = merged(*run, random() % 2 == 0 ? *run : base)) {
        render(result_of(*repeated, summarize(*repeated)), format);
        compare(*repeated, *repeated, format);
      }
  }
}

}  // namespace
}  // namespace gpuwork::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpuwork::fuzz::try_text({reinterpret_cast<const char*>(data), size});
  return 0;
}
