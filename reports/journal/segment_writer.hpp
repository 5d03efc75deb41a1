// One process's journal under `watch`: a chain of files, of which any one, or any stretch, can be read without the
// rest.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "reports/journal/writer.hpp"

namespace gpuwork::journal {

/// A segment begins by repeating what still holds, such as the GPUs and the open ranges, and has each stack that it
/// uses. It ends when it is old enough and holds finished work, so a job that hangs or idles keeps its last busy
/// seconds.
class SegmentWriter final : public Sink {
 public:
  /// A segment also ends at the first flush at which it has this size.
  static constexpr std::size_t kFullBytes = 10 << 20;

  /// The supervisor removes old segments. In case it has died, the writer keeps no more than `most_files`.
  SegmentWriter(std::string folder, const std::string& stem, Ns segment_ns, std::int64_t most_files);

  void write(const Record& record) override;
  /// As Writer's, for one thread at a time. A segment is whole on disk before the next one is there.
  int flush(Time now);

 private:
  /// Owns its texts.
  class KeptRecord {
   public:
    explicit KeptRecord(const Record& original);
    void operator()(auto&... fields) { (keep(fields), ...); }
    Record record;

   private:
    void keep(Text& text) { text.view = *texts_.emplace_back(std::make_unique<std::string>(text.view)); }
    void keep(const auto& /*number*/) {}
    std::vector<std::unique_ptr<std::string>> texts_;
  };

  struct Stack {
    std::int64_t parent = 0, position = 0;  ///< The line, or the address.
    const std::string *file = nullptr, *name = nullptr;
    bool is_native = false;
    std::int64_t written_in = kNone;
  };

  /// The kind of record, and what tells it from others of its kind.
  using Key = std::tuple<std::size_t, std::int64_t, std::string>;

  void begin_segment(Time now);
  /// Returns whether the record goes to the file now.
  bool take(const auto& record);
  void keep(const auto& record, std::int64_t id = 0, std::string_view name = "");
  template <class Kind>
  void forget(std::int64_t id);
  void keep_stack(std::int64_t id, Stack stack, Text file, Text name);
  void write_stack(std::int64_t id);

  const std::string folder_, stem_;
  const Ns segment_ns_;
  const std::int64_t most_files_;
  std::deque<std::string> files_;  // The flushing thread's own, as is the next.
  Time last_sign_of_life_;

  std::mutex mutex_;  // Taken before the writer's.
  std::shared_ptr<Writer> writer_;
  std::int64_t number_ = kNone, warnings_ = 0;
  Time began_;
  bool has_work_ = false, has_news_ = false, ended_ = false;
  std::map<Key, KeptRecord> standing_;
  std::deque<std::variant<CallStack, GraphReplay>> recent_notes_;  // Their work may end in a later segment.
  std::vector<Stack> stacks_;                                      // By id.
  std::set<std::string, std::less<>> stack_texts_;
};

}  // namespace gpuwork::journal
