// Divides the time of any sets of operations, with one sweep through the timeline for all of them.
#pragma once

#include <span>
#include <vector>

#include "reports/explain/explanation.hpp"
#include "reports/explain/idle_causes.hpp"
#include "reports/model/coverage.hpp"

namespace gpuwork {

/// Operations of one device, added in the order of their rows.
struct Tally {
  Index first = kNone, last = kNone;
  Coverage busy, compute, transfer, communication, computation;

  void add(const Timeline& timeline, Index operation);
};

class Ledger {
 public:
  /// `devices` is the run's `summarize_devices`. All three must outlive the ledger.
  Ledger(const Run& run, const std::vector<DeviceSummary>& devices, const IdleCauses& causes);

  /// Adds the time from the first start to the last end. The account must stay in place until `close`.
  void enter(const Tally& tally, TimeAccount& account);
  /// The same for each device's share of operations that are in the order of their rows.
  void enter(std::span<const Index> operations, TimeAccount& account);

  /// Fills in the causes of idle time. Returns the longest gaps, longest first.
  std::vector<Gap> close();

 private:
  /// An account's idle time is the difference of its device's running totals at its last and first operation.
  struct Reading {
    Index operation = kNone;
    std::int32_t sign = 1;
    TimeAccount* account = nullptr;
  };

  [[nodiscard]] Gap describe(Index operation, Interval time) const;

  const Run& run_;
  const std::vector<DeviceSummary>& devices_;
  const IdleCauses& causes_;
  std::vector<Reading> readings_;
  std::vector<Tally> tallies_;
};

}  // namespace gpuwork
