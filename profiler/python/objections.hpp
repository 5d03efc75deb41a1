// Why the referee rejects a candidate.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace gpuwork::python {

struct Objection {
  std::string rule;  ///< As docs/referee.md lists them.
  std::string text;
};

/// The first objection under each rule.
class Objections {
 public:
  void add(std::string rule, std::string text) {
    if (std::ranges::count(all_, rule, &Objection::rule) == 0) all_.push_back({std::move(rule), std::move(text)});
  }
  [[nodiscard]] const std::vector<Objection>& all() const { return all_; }
  [[nodiscard]] bool empty() const { return all_.empty(); }

 private:
  std::vector<Objection> all_;
};

}  // namespace gpuwork::python
