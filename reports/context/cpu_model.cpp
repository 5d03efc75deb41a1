#include "reports/context/cpu_model.hpp"

#include <set>
#include <vector>

#include "reports/base/join.hpp"

namespace gpuwork {

std::string cpu_model_in(std::istream& cpuinfo) {
  std::set<std::string> cores;
  std::string implementer;
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    std::string value = line.substr(colon + 2);
    if (line.starts_with("model name")) return value;
    if (line.starts_with("CPU implementer")) implementer = "implementer " + value + " part ";
    if (line.starts_with("CPU part")) cores.insert(implementer + value);
  }
  return join(std::vector(cores.begin(), cores.end()), ", ");
}

}  // namespace gpuwork
