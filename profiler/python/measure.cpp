// `measure`: decides who has CUPTI, where the row goes, and which passes follow the timing.
#include <cmath>
#include <nlohmann/json.hpp>

#include "profiler/counters/collector.hpp"
#include "profiler/python/cupti_loan.hpp"
#include "profiler/python/operations.hpp"
#include "profiler/python/request.hpp"
#include "profiler/python/rows.hpp"
#include "profiler/python/timed_function.hpp"
#include "profiler/python/unkept_capture.hpp"
#include "reports/formats/journal.hpp"
#include "reports/formats/json/run_json.hpp"

namespace gpuwork::python {
namespace {

TimingRequest timing_in(const Json& request, const BenchOptions& options) {
  const auto position = [&](const char* name) { return stated<int>(request.at("functions"), name).value_or(kNone); };
  TimingRequest timing{
      .body = position("body"),
      .setup = position("setup"),
      .poison = position("poison"),
      .checked_body = position("checked_body"),
      .check = position("check"),
      .cold = options.cache ? options.cache == CacheMode::cold : request.at("cache") == name_of(CacheMode::cold),
      .tracing = enum_named<TracingMode>(request.value("tracing", "auto")).value_or(TracingMode::automatic),
      .limits = limits_of(options, stated<double>(request, "min_time"), stated<double>(request, "max_time")),
      .warm_up_ns = std::llround(request.value("warm_up", 0.0) * 1e9),
      .times_untraced = request.value("untraced", true),
      .with_controls = options.supervised || request.value("controls", false)};
  timing.limits.exact_count = stated<std::int64_t>(request, "iterations");
  return timing;
}

/// The same pass as under `--counters`, in this process. CUPTI must be free.
void read_counters(TimedFunction& function, const std::string& row, const journal::CounterSettings& settings) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): a collector is never destroyed.
  auto* collector = new counters::Collector(settings, {{}, [] { return false; }});
  collector->start();
  try {
    function.count(
        settings.launches, [&] { collector->enter_row(row.c_str()); }, [&] { collector->enter_row(nullptr); });
  } catch (...) {
    collector->stop();
    throw;
  }
  collector->stop();
}

/// A request without a row, or inside another measurement, only wants its times: no flag concerns it, it takes no
/// turns, and the journal gets nothing of it.
class MeasureOperation {
 public:
  MeasureOperation(const Json& request, Callback call)
      : request_(request),
        state_(ProcessState::get()),
        measurement_(state_, call),
        is_row_(request.contains("workload") && !measurement_.is_nested()),
        borrows_(measurement_.must_borrow_cupti()),
        folder_(borrows_ ? request.value("folder", "") : ""),
        row_(request.contains("workload") ? row_in(request) : Benchmark{}) {}

  Json run() {
    std::optional<CuptiLoan> loan;
    if (borrows_) loan.emplace(folder_, request_.value("source", false));
    CaptureControl* capture = gpuwork_capture_v1();
    if (capture == nullptr) throw std::bad_alloc();
    // A tuner in a program that `ab` records must not end that recording.
    UnkeptCapture unkept(*capture, !state_.is_recorded());
    Session session = state_.session(is_row_ ? capture : &unkept);
    if (!is_row_) {
      session.options = {};
      session.turns.reset();
    }
    if (in_counter_pass()) return run_without_cupti(session);
    session.tracing.start();
    session.write_gpus();

    const TimingRequest timing = timing_in(request_, session.options);
    row_.cache = name_of(timing.cold ? CacheMode::cold : CacheMode::warm);
    row_.bytes = stated<double>(request_, "bytes");
    row_.flops = stated<double>(request_, "flops");
    // A row that throws is not left, so that the supervisor starts a new process for the rest if this one ends.
    session.enter_row(row_.name);
    const TimeoutStop stop{session};
    TimedFunction function(timing, measurement_, state_, session);
    function.measure(row_);
    if (is_row_) session.write_row(row_);
    if (!row_.failed()) session.leave_row();
    session.tracing.save();

    Run document = session.document();
    if (!folder_.empty()) {
      if (request_.value("source", false)) session.tracing.write_document({.settings = {{"source", "on"}}});
      loan.reset();
      add_details(function, document);
    } else if (request_.contains("folder")) {
      document.warnings.emplace_back(
          "`counters` and `source` need CUPTI to themselves, so they are left out. Under one of gpuwork's commands, "
          "use its --counters and --source.");
    }
    document.benchmarks = {row_};
    const Metrics& metrics = row_.repetitions.front().metrics;
    const auto busy = metrics.find(metric::kBusy);
    return {{"document", encode_document(document)},
            {"times_ns", busy != metrics.end() ? busy->second.values : std::vector<double>()}};
  }

 private:
  struct TimeoutStop {
    ~TimeoutStop() { session.stop_timeout(); }
    const Session& session;
  };

  /// A row is counted. Anything else gets wall times, since a tuner must still be able to choose.
  Json run_without_cupti(Session& session) {
    TimedFunction function(timing_in(request_, session.options), measurement_, state_, session);
    if (!is_row_) return {{"times_ns", function.wall_times()}};
    function.count(
        counted_iterations(), [&] { count_launches_for(row_.name.c_str()); }, [] { count_launches_for(nullptr); });
    return Json::object();
  }

  void add_details(TimedFunction& function, Run& document) {
    if (const auto metrics = stated<std::vector<std::string>>(request_, "metrics"); metrics && !row_.failed())
      read_counters(function, row_.name, {.folder = folder_, .in_rows = true, .metrics = *metrics});
    Run details = read_journal_folder(folder_);
    document.counters = std::move(details.counters);
    document.sampled_code = std::move(details.sampled_code);
    document.warnings = std::move(details.warnings);
  }

  const Json& request_;
  ProcessState& state_;
  Measurement measurement_;
  const bool is_row_, borrows_;
  const std::string folder_;  // For counters and samples of instructions.
  Benchmark row_;
};

}  // namespace

Json measure(const Json& request, Callback call) { return MeasureOperation(request, call).run(); }

}  // namespace gpuwork::python
