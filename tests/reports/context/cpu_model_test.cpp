#include "reports/context/cpu_model.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace gpuwork {
namespace {

TEST(CpuModel, IsTheNameOnX86AndTheKindsOfCoreOnArm) {
  std::istringstream x86("processor\t: 0\nmodel\t\t: 143\nmodel name\t: Xeon: 8480\npower management:\n");
  EXPECT_EQ(cpu_model_in(x86), "Xeon: 8480");
  std::string cores;
  for (const std::string part : {"0xd87", "0xd85", "0xd87"}) {
    cores += "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: " + part + "\n\n";
  }
  std::istringstream arm(cores);
  EXPECT_EQ(cpu_model_in(arm), "implementer 0x41 part 0xd85, implementer 0x41 part 0xd87");
}

}  // namespace
}  // namespace gpuwork
