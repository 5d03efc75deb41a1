// A sink that keeps the texts of warnings, and nothing else.
#pragma once

#include <string>
#include <vector>

#include "reports/journal/records.hpp"

namespace gpuwork::test {

struct KeptWarnings final : journal::Sink {
  void write(const journal::Record& record) override {
    if (const auto* warning = std::get_if<journal::Warning>(&record)) texts.emplace_back(warning->text.view);
  }
  std::vector<std::string> texts;
};

}  // namespace gpuwork::test
