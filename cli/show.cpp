// gpuwork show: prints a run's summary.
#include "cli/selection.hpp"
#include "reports/analysis/summary_json.hpp"
#include "reports/base/error.hpp"
#include "reports/io/load.hpp"
#include "reports/views/summary_text.hpp"

namespace gpuwork::cli {
namespace {

class Show : public Command {
 public:
  std::vector<Option> options() override {
    return selection_.after({
        {.names = "FILE",
         .target = &files_,
         .help = "Reports, journals, other tools' files, folders of them, or - for standard input",
         .required = true},
        {"--format", &format_, "CSV holds one table: the benchmarks, or else the kernels", "", format_names()},
        {"--table", &table_, "Print only this table, with all its rows", "", summary_table_names()},
        {"--top", &top_, "The most rows of a timeline's table; 0 for all", "N"},
    });
  }

  int run() override {
    const Style style = style_for(stdout, format_named(format_));
    if (top_ < 0) throw InputError("--top cannot be negative");
    if (style.format == Format::json && !table_.empty()) throw InputError("--table does not apply to --format json");
    const Run run = selection_.of(load_runs({files_.begin(), files_.end()}));
    const Summary summary = summarize(run);
    if (style.format == Format::csv && table_.empty()) table_ = run.benchmarks.empty() ? "kernels" : "benchmarks";
    if (style.format == Format::json) {
      JsonWriter json([](std::string_view piece) { print(stdout, piece); });
      write_summary(json, summary);
      json.finish();
    } else if (!table_.empty()) {
      print(stdout, render_table(summary_table(table_, run, summary), style));
    } else {
      print(stdout, render_summary(run, summary, style, top_ == 0 ? SIZE_MAX : static_cast<std::size_t>(top_)));
    }
    print_run_warnings(run);
    return kExitOk;
  }

 private:
  std::vector<std::string> files_;
  Selection selection_;
  std::string format_ = "text";
  std::string table_;
  int top_ = kSummaryRows;
};

const Registration<Show> kShow({"show", "Print the summary and findings of a run",
                                "gpuwork show run.json\n"
                                "gpuwork show ranks/ --format json\n"
                                "gpuwork show run.json --table ranges --format csv"});

}  // namespace
}  // namespace gpuwork::cli
