#include "reports/model/range_name.hpp"

namespace gpuwork {
namespace {

void erase_numbered(std::string& name, std::string_view label, std::string_view digits) {
  const std::size_t start = name.find(label);
  if (start == std::string::npos) return;
  const std::size_t end = name.find_first_not_of(digits, start + label.size());
  name.erase(start, end == std::string::npos ? end : end - start);
}

}  // namespace

std::string stable_range_name(std::string_view text) {
  std::string name(text);
  if (name.find(", op_id = ") != std::string::npos) {
    erase_numbered(name, ", seq = ", "0123456789");
    erase_numbered(name, ", op_id = ", "0123456789");
  }
  if (name.starts_with("<built-in ")) erase_numbered(name, " at 0x", "0123456789abcdef");
  return name;
}

}  // namespace gpuwork
