// Gives a run the means of its counted launches, and says why any are missing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "reports/journal/records.hpp"
#include "reports/model/run.hpp"

namespace gpuwork::journal {

using CounterValues = std::map<std::string, double>;

class CounterMeans {
 public:
  void add(const CountedLaunch& launch, const CounterValues& values);
  void add(const CountedShape& launch, const CounterValues& values);
  void add(const PatchedLaunch& launch, std::vector<CodeProfile> code);
  void add(const CounterProblem& problem) { problems_.emplace(problem.text.view); }
  void add(const CounterPassEnd& end) { ended_with_filter_ = end.kernels.view; }

  /// For each row, kernel, shape and variant. A value that only some launches gave is the mean of those, and cold
  /// launches overrule replayed ones.
  void add_to(Run& run) const;

 private:
  struct Sum {
    double total = 0, count = 0;
  };
  struct KernelSums {
    std::int64_t launches = 0;
    std::map<std::string, Sum> replayed, cold;
    std::vector<CodeProfile> code;
  };

  struct Key {
    std::string row, kernel;
    std::optional<LaunchShape> shape;
    std::int64_t variant = 0;

    auto operator<=>(const Key&) const = default;
  };

  static Key key_of(const CountedShape& launch);
  void add(const Key& key, bool cold, const CounterValues& values);

  std::map<Key, KernelSums> sums_;
  std::set<std::string> problems_;
  std::optional<std::string> ended_with_filter_;
};

}  // namespace gpuwork::journal
