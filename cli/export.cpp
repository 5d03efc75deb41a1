// gpuwork export: converts a run, merges ranks or repetitions, and recovers a journal.
#include <algorithm>
#include <array>

#include "cli/result_options.hpp"
#include "cli/selection.hpp"
#include "cli/source_options.hpp"
#include "reports/base/error.hpp"
#include "reports/base/file_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/output_file.hpp"
#include "reports/formats/load.hpp"
#include "reports/formats/perfetto.hpp"
#include "reports/formats/recognise.hpp"
#include "reports/formats/report.hpp"
#include "reports/model/drop_timeline.hpp"
#include "reports/render/folded.hpp"
#include "reports/summary/report_writer.hpp"

namespace gpuwork::cli {
namespace {

struct ExportFormat {
  std::string name;
  void (*write)(const Run&, const SourceOptions&, const std::filesystem::path&);
};

void export_json(const Run& run, const SourceOptions& /*source*/, const std::filesystem::path& path) {
  write_report(run, summarize(run), path);
}

void export_perfetto(const Run& run, const SourceOptions& /*source*/, const std::filesystem::path& path) {
  if (run.timeline == Timeline{})
    throw InputError("the run has no timeline for Perfetto; --format html shows its benchmarks");
  write_output(path, [&](const ByteSink& sink) { write_perfetto(run, sink); });
}

void export_html(const Run& run, const SourceOptions& source, const std::filesystem::path& path) {
  const Summary summary = summarize(run);
  const Result result = source.added_to(result_of(run, summary), summary);
  write_output(path, [&](const ByteSink& sink) { output_format("html").write(result, {}, sink); });
}

void export_folded(const Run& run, const SourceOptions& /*source*/, const std::filesystem::path& path) {
  if (run.timeline.operations.size() == 0) throw InputError("the run's timeline has no GPU work to fold");
  if (run.timeline.stacks.size() == 0)
    print_warning("the run has no stacks, so the output names only its kernels and copies");
  write_output(path, [&](const ByteSink& sink) { write_folded(run, sink); });
}

const auto kExportFormats = std::to_array<ExportFormat>({
    {"json", export_json},
    {"perfetto", export_perfetto},
    {"html", export_html},
    {"folded", export_folded},
});

class Export : public Command {
 public:
  std::vector<Option> options() override {
    const auto formats = transformed(kExportFormats, &ExportFormat::name);
    return selection_.after(source_.after({
        run_files_option(files_),
        {"--format", &format_, "What to write (default: html or folded if the name ends so, else json)", "", formats},
        {"-o,--output", &output_, "Where to write: - is standard output, and a name in .gz is compressed", "FILE"},
        {"--no-timeline", &no_timeline_, "Leave out the timeline, to keep a baseline of benchmarks small"},
    }));
  }

  int run() override {
    const bool named_folded = unpacked_extension(output_) == ".folded";
    if (format_.empty()) format_ = named_folded ? "folded" : format_by_name(output_, {"json", "html"});
    source_.check(format_ == "html");
    check_output(output_, rewrites_report_whole() ? std::vector<std::string>() : files_);
    warn_of_misleading_name(output_, format_ == "perfetto" ? "json" : format_);
    if (named_folded && format_ != "folded")
      print_warning(output_ + " gets " + format_ + ", though its name says folded");
    Run run = selection_.of_timeline(load_runs({files_.begin(), files_.end()}));
    for (const auto& [key, value] : settings_of(selection_.options())) run.settings[key] = value;
    if (no_timeline_ && run.benchmarks.empty())
      throw InputError("--no-timeline would leave nothing: the run has no benchmarks");
    if (no_timeline_) drop_timeline(run);
    std::ranges::find(kExportFormats, format_, &ExportFormat::name)->write(run, source_, output_);
    selection_.warn_of_idle_step(run);
    print_run_warnings(run);
    return kExitOk;
  }

 private:
  /// Only then may the output replace an input, since it keeps all that the input held.
  [[nodiscard]] bool rewrites_report_whole() const {
    if (format_ != "json" || no_timeline_ || !selection_.options().filter.empty()) return false;
    if (!is_among_inputs(output_, files_)) return false;
    InputFile old(output_);
    return recognise_format(old).read == read_report;
  }

  std::vector<std::string> files_;
  Selection selection_;
  SourceOptions source_;
  std::string format_;
  std::string output_ = "-";
  bool no_timeline_ = false;
};

const Registration<Export> kExport({"export", "Convert a run, merge ranks or repetitions, or recover a journal",
                                    "gpuwork export run.json --format html -o run.html\n"
                                    "gpuwork export run.json --format perfetto -o run.trace.json.gz\n"
                                    "gpuwork export run.json --format folded -o run.folded\n"
                                    "gpuwork export ranks/ --format json -o job.json\n"
                                    "gpuwork export run.json.journal --format json -o run.json"});

}  // namespace
}  // namespace gpuwork::cli
