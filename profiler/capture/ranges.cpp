#include "profiler/capture/ranges.hpp"

#include "reports/journal/loss.hpp"

namespace gpuwork::capture {

OpenRanges::Started OpenRanges::start(std::string_view name, std::string_view domain, RangeScope scope,
                                      std::int64_t thread) {
  Open range{{.time = journal::now(), .thread = thread, .scope = scope}, std::string(name), std::string(domain)};
  const std::scoped_lock lock(mutex_);
  if (open_.size() >= kLimit && scope != RangeScope::instant) {
    sink_.write(journal::Loss{{loss::kDroppedRanges}});
    return {};
  }
  range.start.id = ++last_id_;
  if (writing_) write_start(range);
  if (scope == RangeScope::instant) return {};
  range.is_trigger = !trigger_.empty() && (name == trigger_ || range.name + "@" + range.domain == trigger_);
  if (range.is_trigger) ++open_triggers_;
  return {last_id_, open_.emplace(last_id_, std::move(range)).first->second.is_trigger};
}

bool OpenRanges::end(std::int64_t id) {
  const journal::Time time = journal::now();
  const std::scoped_lock lock(mutex_);
  const auto range = open_.extract(id);
  if (!range) return false;
  if (range.mapped().written) sink_.write(journal::RangeEnd{time, id});
  if (range.mapped().is_trigger) --open_triggers_;
  return range.mapped().is_trigger;
}

void OpenRanges::set_writing(bool writing) {
  const std::scoped_lock lock(mutex_);
  writing_ = writing;
  if (!writing) return;
  for (auto& [id, range] : open_) {
    if (!range.written) write_start(range);
  }
}

bool OpenRanges::is_writing() {
  const std::scoped_lock lock(mutex_);
  return writing_;
}

bool OpenRanges::trigger_is_open() {
  const std::scoped_lock lock(mutex_);
  return open_triggers_ > 0;
}

void OpenRanges::write_start(Open& range) {
  journal::RangeStart start = range.start;
  start.name = {range.name};
  start.domain = {range.domain};
  sink_.write(start);
  range.written = true;
}

}  // namespace gpuwork::capture
