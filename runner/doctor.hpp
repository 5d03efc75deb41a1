// Tries out the machine.
#pragma once

#include "reports/qualify/diagnosis.hpp"
#include "runner/child.hpp"

namespace gpuwork {

Diagnosis examine_machine(Supervisor& supervisor);

}  // namespace gpuwork
