// Sends the tracer's records to the journal, to a benchmark that is measuring, or to both.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "reports/journal/segment_writer.hpp"
#include "reports/journal/settings.hpp"

namespace gpuwork::capture {

/// The process's file or its segments, or nothing when it runs without a journal.
class OptionalJournal final : public journal::Sink {
 public:
  OptionalJournal(const std::string& folder, const std::string& stem, const journal::CaptureSettings& settings = {}) {
    if (folder.empty()) return;
    if (settings.segment_ns > 0) {
      segments_.emplace(folder, stem, settings.segment_ns, settings.most_segments);
    } else {
      writer_.emplace(folder, stem);
    }
  }
  void write(const journal::Record& record) override {
    if (writer_) writer_->write(record);
    if (segments_) segments_->write(record);
  }
  int flush() { return writer_ ? writer_->flush() : segments_ ? segments_->flush(journal::now()) : 0; }

 private:
  std::optional<journal::Writer> writer_;
  std::optional<journal::SegmentWriter> segments_;
};

class Router final : public journal::Sink {
 public:
  explicit Router(journal::Sink& journal) : journal_(journal) {}

  void write(const journal::Record& record) override {
    if (keeps_timeline_ ||
        is_any_of<journal::Loss, journal::Warning, journal::Gpu, journal::GpuAttribute, journal::Context,
                  journal::GreenContext, journal::ModuleLines, journal::SubroutineCall, journal::InstructionSamples>(
            record)) {
      journal_.write(record);
    }
    if (tap_ == nullptr) return;
    const std::scoped_lock lock(tap_mutex_);
    if (journal::Sink* tap = tap_) tap->write(record);
  }

  void leave_timeline_to_benchmarks() { keeps_timeline_ = false; }

  /// When it returns, no thread is in the earlier tap. A tap gets one record at a time.
  void set_tap(journal::Sink* tap) {
    const std::scoped_lock lock(tap_mutex_);
    tap_ = tap;
  }

 private:
  template <class... Types>
  static bool is_any_of(const journal::Record& record) {
    return (std::holds_alternative<Types>(record) || ...);
  }

  journal::Sink& journal_;
  std::atomic<bool> keeps_timeline_{true};
  std::mutex tap_mutex_;
  std::atomic<journal::Sink*> tap_{nullptr};
};

}  // namespace gpuwork::capture
