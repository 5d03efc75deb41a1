// How a Tracer gets the records out of CUPTI, while the program runs and at the end.
#include <thread>
#include <utility>

#include "profiler/capture/tracer.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::capture {
namespace {

constexpr int kQuietTicksPerCheck = 10;

}  // namespace

void Tracer::flush() { deliver(0); }

void Tracer::flush_all() {
  deliver(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  if (pc_sampler_ && !out_of_service_) pc_sampler_->collect();
}

void Tracer::deliver(std::uint32_t flags) {
  if (out_of_service_) return;
  if (stacks_) stacks_->write_notes();
  if (cupti_.ActivityFlushAll(flags) != CUPTI_SUCCESS && flags != 0) sink_.write(journal::Loss{{loss::kCuptiErrors}});
  std::size_t dropped = 0;
  if (cupti_.ActivityGetNumDroppedRecords(nullptr, 0, &dropped) == CUPTI_SUCCESS && dropped > 0) {
    sink_.write(journal::Loss{{loss::kDroppedByCupti}, static_cast<std::int64_t>(dropped)});
  }
}

void Tracer::tick() {
  if (!had_context_) return;  // cuInit may still be under way.
  flush();
  if (pc_sampler_ && !out_of_service_) pc_sampler_->collect();
  buffers_.next_period();
  const bool quiet = std::exchange(requests_at_last_tick_, buffers_.requests()) == buffers_.requests();
  quiet_ticks_ = quiet ? quiet_ticks_ + 1 : 0;
  // A buffer that is still lent could be holding the answer back.
  if (quiet_ticks_ >= kQuietTicksPerCheck && !buffers_.any_lent()) check_for_takeover(0);
}

// Any client may replace the buffer callbacks, and CUPTI tells nobody. So ask for records that must come.
void Tracer::check_for_takeover(std::uint32_t flush_flags) {
  if (out_of_service_ || !had_context_) return;
  const auto signs_of_life = [&] { return buffers_.requests() + decoder_.device_records(); };
  const std::int64_t before = signs_of_life();
  cupti_.ActivityEnableAndDump(CUPTI_ACTIVITY_KIND_DEVICE);
  deliver(flush_flags);
  if (signs_of_life() != before || out_of_service_.exchange(true)) return;
  sink_.write(journal::Loss{{loss::kTakenOver}});
  sink_.write(journal::Warning{
      {"Another CUPTI client in the program, such as torch.profiler, took over the records; turn it off."}});
}

// Synchronising could hang a program that leaves a kernel running, so wait only for a while.
void Tracer::await_work(Ns patience_ns) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::nanoseconds(patience_ns);
  flush();
  while (buffers_.any_lent() && !out_of_service_ && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    flush();
  }
}

void Tracer::stop(Ns patience_ns) {
  work_hooks_can_go_ = false;  // No window follows.
  set_tracing(std::nullopt);
  if (!out_of_service_) hold_kernel_tracing(false);
  await_work(patience_ns);
  follow_allocations(false);
  if (pc_sampler_ && !out_of_service_) pc_sampler_->stop(nullptr);
  flush_all();
  check_for_takeover(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  out_of_service_ = true;
}

}  // namespace gpuwork::capture
