// The capture of one process: its tracer, ranges, windows and journal, from first use to exit.
#pragma once

#include <set>

#include "profiler/capture/allowance.hpp"
#include "profiler/capture/background.hpp"
#include "profiler/capture/cost_limit.hpp"
#include "profiler/capture/hang_watch.hpp"
#include "profiler/capture/process_facts.hpp"
#include "profiler/capture/ranges.hpp"
#include "profiler/capture/router.hpp"
#include "profiler/capture/tracer.hpp"
#include "profiler/capture/turn_taker.hpp"

namespace gpuwork::capture {

struct CaptureSetup {
  std::string journal_folder;  ///< Empty for none.
  journal::CaptureSettings settings;
  std::function<Cupti()> load = load_cupti;
  /// Called on each of the program's threads that does something, perhaps often.
  std::function<void()> thread_seen = [] {};
  /// Called once, when CUPTI has started.
  std::function<void()> attached = [] {};
  /// The driver has started already, so `attach` is not inside cuInit.
  bool follows_cuda_init = false;
  std::int64_t first_range_id = 1;
};

/// Lock order: `window_mutex_`, then the tracer's or the ranges', then the journal's.
class Capture final : public CaptureControl {
 public:
  explicit Capture(CaptureSetup setup);

  const char* attach() noexcept override;
  bool serve_nvtx(const void* (*get_export_table)(std::uint32_t)) noexcept override;
  bool lead() noexcept override;
  void begin_trace(KernelTracing kernels, journal::Sink& tap) noexcept override;
  void end_trace() noexcept override;
  void keep(const journal::Record& record) noexcept override;
  void save() noexcept override;

  std::int64_t start_range(std::string_view name, std::string_view domain, RangeScope scope);
  void end_range(std::int64_t id);
  /// Whether the range of `--range` is open.
  [[nodiscard]] bool trigger_is_open() { return ranges_.trigger_is_open(); }
  void name_thread(std::int64_t id, std::string name) { facts_.name_thread(id, std::move(name)); }
  void thread_ends(std::int64_t id) { facts_.write_thread(id); }
  /// One copy of the text, for as long as the capture lives.
  const std::string* lasting_text(std::string text);

  /// As in CaptureLoans.
  const char* borrow(std::span<void* const> contexts) noexcept;
  void give_back();
  /// Ends the journal and the capture's threads, and gives CUPTI back.
  void retire();

  /// Ends the journal. Other threads may go on calling; what they do is not recorded.
  void finish();
  /// Makes the journal whole as it stands, and goes on recording, since exec may fail.
  void prepare_for_exec();
  void exec_has_failed();
  /// Whether it keeps all that the program does.
  [[nodiscard]] bool records() const { return !led_ && !setup_.journal_folder.empty(); }

 private:
  void start_tracer();
  void after_wait();
  void update_window(bool inside_cuda_init = false);
  std::chrono::nanoseconds background_turn(bool waited_for);
  void watch_for_hangs();
  void limit_cost();
  void watch_clock();
  void write_facts();

  const CaptureSetup setup_;
  OptionalJournal journal_;
  Router router_{journal_};
  std::optional<CostLimit> cost_limit_;
  std::optional<HangWatch> hang_watch_;
  journal::Sink* tracers_sink_ = &router_;  // The first of those three that there is, from the last.
  ProcessFacts facts_{journal_};
  OpenRanges ranges_{journal_, setup_.settings.range, setup_.first_range_id};
  Allowance wait_flushes_;
  TurnTaker turn_taker_{setup_.settings.turn_ns};

  std::once_flag attach_once_;
  std::string failure_;
  std::optional<Tracer> tracer_;
  std::atomic<bool> attached_{false}, led_{false}, finishing_{false}, ending_{false};

  std::mutex window_mutex_;
  std::optional<bool> window_open_;
  bool sampled_first_launches_ = false;
  std::atomic<bool> profiler_started_{false};

  std::mutex facts_mutex_;
  std::mutex texts_mutex_;
  std::set<std::string> lasting_texts_;

  std::timed_mutex tick_mutex_;  // Keeps the timer's flush apart from the last one.
  // The background thread's own:
  bool ended_ = false, write_failed_ = false;
  std::optional<Ns> clock_offset_ns_;
  std::int64_t turns_ = 0, next_facts_turn_ = 5;
  std::optional<Background> background_;  // Last, so that it stops first.
};

}  // namespace gpuwork::capture
