// What is wrong with a GPU, judged from one run alone.
#pragma once

#include <string>
#include <vector>

#include "reports/qualify/conditions.hpp"
#include "reports/qualify/limits.hpp"

namespace gpuwork {

struct Shortfall {
  Index device = kNone;  ///< Into Run::devices.
  std::string what;      ///< A key of Limit or of the device's attributes, "throttling" or "soak".
  std::string text;      ///< "the PCIe link has 8 of its 16 lanes"
};

/// From its attributes alone: a narrowed link, a lowered power limit, and its health counts.
std::vector<Shortfall> device_shortfalls(const Device& device, Index position);

/// Those of every device, with limits that fall short, faulty throttling and failed soaks. By device.
std::vector<Shortfall> find_shortfalls(const Run& run, const std::vector<Limit>& limits,
                                       const std::vector<Conditions>& conditions, const std::vector<Soak>& soaks);

}  // namespace gpuwork
