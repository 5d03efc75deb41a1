// The result of `doctor` in each format.
#pragma once

#include <string>

#include "reports/qualify/diagnosis.hpp"
#include "reports/views/style.hpp"

namespace gpuwork {

std::string render_diagnosis(const Diagnosis& diagnosis, const Style& style);

}  // namespace gpuwork
