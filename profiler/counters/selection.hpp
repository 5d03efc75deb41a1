// Which launches are counted.
#pragma once

#include <regex.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "profiler/counters/launch.hpp"
#include "reports/journal/settings.hpp"

namespace gpuwork::counters {

struct SelectedLaunch {
  std::string row, kernel;
  bool cold = false;  ///< As in journal::CountedLaunch.
  std::optional<LaunchShape> shape;
  std::int64_t variant = 0;  ///< As in KernelCounters.

  bool operator==(const SelectedLaunch&) const = default;
};

class Selection {
 public:
  /// Of one kernel, in each row. A grid that grows with each step would otherwise have every launch counted.
  static constexpr std::size_t kMostShapes = 32;

  /// Throws std::runtime_error if the filter is no regular expression.
  explicit Selection(const journal::CounterSettings& settings);
  ~Selection();
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  /// None suspends counting. In another row than the last, every kernel's allowance starts anew.
  void enter_row(std::optional<std::string> row);

  /// If this launch is to be counted, its row and demangled kernel. Each shape and function has an allowance of its
  /// own, in which every second launch is cold. `describe` is asked once for each.
  std::optional<SelectedLaunch> admit(const Launch& launch,
                                      std::optional<LaunchShape> (*describe)(const Launch&) = whole_shape);

  /// Whether a launch was refused because its kernel had too many shapes.
  [[nodiscard]] bool left_out_shapes() const { return left_out_shapes_; }

 private:
  /// A whole shape, and the variant.
  using Form = std::pair<std::optional<LaunchShape>, std::int64_t>;
  struct Kernel {
    bool wanted = false;
    /// Each context has its own handle of the same code, so variants are numbered within it.
    std::map<std::tuple<CUcontext, CUfunction, std::optional<LaunchShape>>, Form> forms;
    std::map<std::pair<CUcontext, std::optional<LaunchShape>>, std::int64_t> variants;
    std::map<Form, std::int64_t> counted;
  };

  Kernel& kernel_of(const char* symbol);

  regex_t filter_{};
  std::int64_t launches_;
  bool counting_;
  std::string row_;
  std::map<std::string, Kernel, std::less<>> kernels_;  ///< By symbol.
  bool left_out_shapes_ = false;
};

}  // namespace gpuwork::counters
