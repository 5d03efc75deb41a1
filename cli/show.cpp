// gpuwork show: prints a run's summary.
#include "cli/rank_options.hpp"
#include "cli/result_options.hpp"
#include "cli/selection.hpp"
#include "cli/source_options.hpp"
#include "reports/base/error.hpp"
#include "reports/formats/load.hpp"
#include "reports/present/job_result.hpp"
#include "reports/present/summary_tables.hpp"

namespace gpuwork::cli {
namespace {

class Show : public Command {
 public:
  std::vector<Option> options() override {
    return selection_.after(source_.after(ranks_.after({
        run_files_option(files_),
        {"--format", &format_, "CSV holds one table: the benchmarks, or else the kernels", "", format_names()},
        {"--table", &table_, "Print only this table, with all its rows", "NAME", summary_table_names()},
        {"--all", &all_, "Print every row and table; by default a run gets about one screen"},
        {"--top", &top_, "The most rows of a table (default: 5 with stacks, 8 without, 15 for benchmarks); 0 is --all",
         "N"},
    })));
  }

  int run() override {
    const OutputFormat& format = output_format(format_);
    if (top_.value_or(0) < 0) throw InputError("--top cannot be negative");
    if (format.form == Form::json && !table_.empty()) throw InputError("--table does not apply to --format json");
    source_.check(format.form == Form::page && table_.empty());
    const auto write = [&](const Result& result) {
      format.write(result, style_for(stdout, depth_of(all_ || top_ == 0)),
                   [](std::string_view text) { print(stdout, text); });
    };
    const std::vector<std::filesystem::path> paths(files_.begin(), files_.end());
    const std::optional<JobSummary> job = ranks_.job_of(paths, selection_.options(), format.form, !table_.empty());
    if (job && ranks_.shows_by_rank(*job)) {
      write(result_of(*job, most_rows()));
      print_run_warnings(job->outline);
      return kExitOk;
    }
    const Run run = selection_.of(load_runs(paths));
    selection_.warn_of_idle_paths({&run});
    const Summary summary = summarize(run, selection_.options());
    if (format.form == Form::table && table_.empty()) table_ = main_table_name(run);
    if (table_.empty()) {
      const Result result = source_.added_to(result_of(run, summary, most_rows()), summary);
      write(job ? with_odd_ranks(result, *job) : result);
    } else {
      Table table = summary_table(table_, run, summary);
      table.most_rows = most_rows().value_or(kAllRows);
      write(result_of(run, summary, table));
      if (const auto caveat = summary_table_caveat(table, run, summary)) print_warning(*caveat);
    }
    print_run_warnings(run);
    return kExitOk;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> most_rows() const {
    if (all_ || top_ == 0) return kAllRows;
    return top_;
  }

  std::vector<std::string> files_;
  Selection selection_;
  SourceOptions source_;
  RankOptions ranks_;
  std::string format_ = "text";
  std::string table_;
  std::optional<int> top_;
  bool all_ = false;
};

const Registration<Show> kShow({"show", "Print the summary and findings of a run",
                                "gpuwork show run.json\n"
                                "gpuwork show base.json --all\n"
                                "gpuwork show ranks/ --format json\n"
                                "gpuwork show ranks/ --by-rank --format csv\n"
                                "gpuwork show run.json --table ranges --format csv"});

}  // namespace
}  // namespace gpuwork::cli
