#include "profiler/capture/capture.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <ctime>
#include <utility>

#include "profiler/capture/guard.hpp"
#include "profiler/capture/nvtx.hpp"
#include "profiler/capture/window.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::capture {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds kFlushPeriod = 100ms;
/// How long the program is kept waiting for work that is still running at its exit, and for a disk that stalls.
constexpr std::chrono::nanoseconds kGpuPatience = 500ms;
constexpr std::chrono::milliseconds kDiskPatience = 10s;
constexpr Ns kLeastClockStepNs = 1'000'000;
constexpr std::int64_t kMostTurnsBetweenFacts = 100;

Ns steady_ns() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace

Capture::Capture(CaptureSetup setup)
    : setup_(std::move(setup)),
      journal_(setup_.journal_folder, host_name() + "-" + std::to_string(getpid()), setup_.settings) {
  const journal::CaptureSettings& settings = setup_.settings;
  if (settings.cost_percent > 0) tracers_sink_ = &cost_limit_.emplace(*tracers_sink_, settings.cost_percent);
  if (settings.stuck_ns > 0) tracers_sink_ = &hang_watch_.emplace(*tracers_sink_, settings.stuck_ns);
  facts_.write_identity(setup_.settings.repetition);
  update_window();
  background_.emplace([this](bool waited_for) { return background_turn(waited_for); });
}

const char* Capture::attach() noexcept {
  // CUPTI may start the driver, which calls the injection's entry point on this thread.
  thread_local bool attaching = false;
  if (std::exchange(attaching, true)) return nullptr;
  guarded([&] { std::call_once(attach_once_, [&] { start_tracer(); }); });
  attaching = false;
  if (attached_) return nullptr;
  return failure_.empty() ? "the recorder ran out of memory" : failure_.c_str();
}

void Capture::start_tracer() {
  journal_.write(journal::CudaStart{});
  try {
    const Cupti cupti = setup_.load();
    journal_.write(journal::Version{{"cupti"}, {cupti_version(cupti)}});
    const auto on_profiler_api = [this](bool started) {
      profiler_started_ = started;
      update_window();
    };
    journal::CaptureSettings settings = setup_.settings;
    settings.benchmarks_lead = led_;  // Any other program under `ab` is traced as under `record`.
    TracerEvents events{on_profiler_api, setup_.thread_seen, [this] { after_wait(); }};
    if (hang_watch_)
      events.wait_has_ended = [this](const auto& wait) { hang_watch_->wait_has_ended(wait, journal::now()); };
    if (cost_limit_) events.call_has_ended = [this](Ns waited_ns) { cost_limit_->hear(waited_ns); };
    tracer_.emplace(cupti, settings, *tracers_sink_, std::move(events));
    // Segments would lack the earlier allocations, and give a wrong peak.
    if (!led_ && settings.segment_ns == 0) tracer_->follow_allocations(true);
    attached_ = true;
    // Other windows record calls in one way whenever they open, and the calibration measures that way.
    update_window((!settings.windowed() || cost_limit_) && !setup_.follows_cuda_init);
    setup_.attached();
  } catch (const CuptiError& error) {
    failure_ = error.what();
    journal_.write(journal::Loss{{loss::kCaptureFailed}});
    journal_.write(journal::Warning{{"Capture could not start: " + failure_ + "."}});
  }
  // A process that dies before the first timed flush must still leave a file that says so.
  save();
}

const char* Capture::borrow(std::span<void* const> contexts) noexcept {
  const bool has_tried = tracer_ || !failure_.empty();
  if (!has_tried) attach();
  guarded([&] {
    try {
      if (has_tried && !tracer_) start_tracer();
      if (!tracer_) return;
      if (!attached_) tracer_->take_cupti();
      attached_ = true;
      tracer_->check_clock();
      if (!setup_.journal_folder.empty()) tracer_->adopt(contexts);
    } catch (const CuptiError& error) {
      failure_ = error.what();
      give_back();
    }
  });
  return attach();
}

void Capture::give_back() {
  const std::scoped_lock lock(window_mutex_, tick_mutex_);
  if (tracer_ && attached_.exchange(false)) tracer_->let_go();
}

void Capture::retire() {
  finish();
  give_back();
  background_.reset();
  if (tracer_) tracer_->end_host_samples();
}

void Capture::after_wait() {
  if (led_ || !attached_) return;
  // CUPTI keeps kernels' times on the GPU until a flush, and a fault in a later kernel destroys them. It could keep
  // them in the host's memory, but that makes each kernel 0.1 us longer.
  wait_flushes_.if_left([this] { tracer_->flush(); });
  turn_taker_.after_wait();
}

bool Capture::serve_nvtx(const void* (*get_export_table)(std::uint32_t)) noexcept {
  return install_nvtx(get_export_table);
}

bool Capture::lead() noexcept {
  if (!setup_.settings.benchmarks_lead) return false;
  guarded([&] {
    const std::scoped_lock lock(window_mutex_);
    led_ = true;
    router_.leave_timeline_to_benchmarks();
    ranges_.set_writing(false);
    if (attached_) tracer_->serve_benchmarks();
  });
  return true;
}

void Capture::begin_trace(KernelTracing kernels, journal::Sink& tap) noexcept {
  if (!attached_) return;
  guarded([&] {
    tracer_->flush();  // The tap gets nothing of what went before.
    router_.set_tap(&tap);
    if (led_) tracer_->set_tracing(kernels);
  });
}

void Capture::end_trace() noexcept {
  if (!attached_) return;
  guarded([&] {
    if (led_) tracer_->set_tracing(std::nullopt);
    const std::scoped_lock lock(tick_mutex_);
    tracer_->flush_all();
  });
  router_.set_tap(nullptr);
}

void Capture::keep(const journal::Record& record) noexcept {
  if (std::holds_alternative<journal::CollectiveCall>(record) && !ranges_.is_writing()) return;
  guarded([&] { journal_.write(record); });
}

void Capture::save() noexcept {
  guarded([&] { background_->run_now(kDiskPatience); });
}

std::int64_t Capture::start_range(std::string_view name, std::string_view domain, RangeScope scope) {
  setup_.thread_seen();
  const OpenRanges::Started started = ranges_.start(name, domain, scope, gettid());
  if (started.is_trigger) update_window();
  return started.id;
}

void Capture::end_range(std::int64_t id) {
  if (ranges_.end(id)) update_window();
}

const std::string* Capture::lasting_text(std::string text) {
  const std::scoped_lock lock(texts_mutex_);
  return &*lasting_texts_.insert(std::move(text)).first;
}

void Capture::update_window(bool inside_cuda_init) {
  const std::scoped_lock lock(window_mutex_);
  if (led_ || finishing_) return;
  const journal::CaptureSettings& settings = setup_.settings;
  const bool open = clock_window(settings, journal::now().unix_ns).open && (!cost_limit_ || cost_limit_->allows()) &&
                    (!settings.profiler_api || profiler_started_) &&
                    (settings.range.empty() || ranges_.trigger_is_open());
  if (attached_) {
    tracer_->set_tracing(open ? std::optional(KernelTracing::concurrent) : std::nullopt, inside_cuda_init);
    if (open && !std::exchange(sampled_first_launches_, true)) tracer_->sample_coefficients();
  }
  if (std::exchange(window_open_, open) == open) return;
  ranges_.set_writing(open);
  if (settings.windowed()) journal_.write(journal::WindowEdge{journal::now(), open});
}

std::chrono::nanoseconds Capture::background_turn(bool waited_for) {
  if (ended_) return 1h;
  ended_ = ending_;
  // Facts need the loader's lock, which a program that waits in `start_tracer` may hold.
  if (attached_ && !waited_for && !led_ && ++turns_ >= next_facts_turn_) {
    write_facts();
    tracer_->sample_coefficients();
    next_facts_turn_ += std::min(turns_, kMostTurnsBetweenFacts);
  }
  if (setup_.settings.opens_unix_ns != 0) update_window();
  if (attached_ && !led_) {
    const std::scoped_lock lock(tick_mutex_);
    tracer_->tick();
    if (hang_watch_) watch_for_hangs();
  }
  if (attached_ && cost_limit_) limit_cost();
  watch_clock();
  if (const auto faults = swallowed_faults.exchange(0)) journal_.write(journal::Loss{{loss::kRecorderFaults}, faults});
  if (ended_) journal_.write(journal::End{journal::now()});
  if (const int error = journal_.flush(); error != 0 && !std::exchange(write_failed_, true)) {
    std::fprintf(stderr, "gpuwork: process %d cannot write to %s (%s); the program goes on unrecorded\n", getpid(),
                 setup_.journal_folder.c_str(), std::strerror(error));
  }
  if (led_) return 1h;  // Benchmarks save when they are between rows.
  const std::int64_t now = journal::now().unix_ns;
  const Ns period_ns = cost_limit_ ? cost_limit_->period_ns(kFlushPeriod.count()) : kFlushPeriod.count();
  return std::chrono::nanoseconds(std::min(period_ns, clock_window(setup_.settings, now).changes_unix_ns - now));
}

void Capture::watch_for_hangs() {
  if (finishing_ || !hang_watch_->check(journal::now(), tracer_->held_ns(), [this] { tracer_->flush_all(); })) return;
  tracer_->write_thread_places();
}

void Capture::limit_cost() {
  const Ns start_ns = steady_ns();
  const bool allowed = cost_limit_->allows();
  cost_limit_->update(start_ns, std::clock() * (1'000'000'000 / CLOCKS_PER_SEC));
  if (cost_limit_->allows() != allowed) {
    update_window();
    cost_limit_->add_switch(steady_ns() - start_ns);
  }
  tracer_->listen(cost_limit_->listens());
}

void Capture::watch_clock() {
  const Ns before = steady_ns();
  const Ns offset = journal::now().unix_ns - before;
  if (steady_ns() - before > kLeastClockStepNs / 10) return;  // Preempted in between.
  const Ns step = offset - std::exchange(clock_offset_ns_, offset).value_or(offset);
  if (std::abs(step) < kLeastClockStepNs) return;
  journal_.write(journal::Loss{{loss::kClockSteps}});
  journal_.write(journal::Warning{{"The wall clock was set during the run, so times across that moment are wrong."}});
}

void Capture::write_facts() {
  const std::scoped_lock lock(facts_mutex_);
  facts_.write_library_versions();
  facts_.write_threads();
}

void Capture::prepare_for_exec() {
  if (attached_ && !finishing_) {
    const std::scoped_lock lock(tick_mutex_);
    tracer_->await_work(kGpuPatience.count());
    tracer_->flush_all();
  }
  write_facts();
  journal_.write(journal::Exec{journal::now()});
  save();
}

void Capture::exec_has_failed() {
  journal_.write(journal::Exec{journal::now(), true});
  save();
}

void Capture::finish() {
  if (finishing_.exchange(true)) return;
  if (attached_) {
    // A deadline on the wall clock, because ThreadSanitizer does not see locks that wait on the steady one.
    const std::unique_lock lock(tick_mutex_, std::chrono::system_clock::now() + kDiskPatience);
    if (lock) tracer_->stop(kGpuPatience.count());
    if (hang_watch_) hang_watch_->finish();
    if (!lock) journal_.write(journal::Loss{{loss::kRecorderFaults}});
  }
  write_facts();
  ending_ = true;
  save();
}

}  // namespace gpuwork::capture
