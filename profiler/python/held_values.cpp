#include "profiler/python/held_values.hpp"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "gpuwork/cuda.hpp"

namespace gpuwork::python {
namespace {

struct Axis {
  std::int64_t length = 0, stride_bytes = 0;
};

std::string read_memory(const HeldValue& value) {
  std::string memory(value.limit - value.address, '\0');
  const auto* source = reinterpret_cast<const void*>(value.address);  // NOLINT(performance-no-int-to-ptr)
  if (value.on_gpu) {
    check_cuda(cudaMemcpy(memory.data(), source, memory.size(), cudaMemcpyDefault), "reading an array");
  } else {
    std::memcpy(memory.data(), source, memory.size());
  }
  return memory;
}

/// Appends the pieces in row-major order.
void gather(const char* first, const std::vector<Axis>& axes, std::int64_t piece_bytes, std::string& bytes) {
  std::vector<std::int64_t> position(axes.size());
  for (std::int64_t offset = 0;;) {
    bytes.append(first + offset, piece_bytes);
    std::size_t axis = axes.size();
    for (; axis > 0 && ++position[axis - 1] == axes[axis - 1].length; --axis) {
      offset -= (axes[axis - 1].length - 1) * axes[axis - 1].stride_bytes;
      position[axis - 1] = 0;
    }
    if (axis == 0) return;
    offset += axes[axis - 1].stride_bytes;
  }
}

void read_elements(const Json& description, HeldValue& value) {
  if (std::ranges::count(value.shape, 0) > 0) return;
  const auto first = description.at("address").get<std::uintptr_t>();
  auto piece_bytes = description.at("item_bytes").get<std::int64_t>();
  value.address = first;
  value.limit = first + piece_bytes;
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < value.shape.size(); ++i) {
    const Axis axis{value.shape[i], description.at("strides").at(i).get<std::int64_t>()};
    if (axis.length == 1) continue;
    (axis.stride_bytes < 0 ? value.address : value.limit) += (axis.length - 1) * axis.stride_bytes;
    value.repeats_elements = value.repeats_elements || axis.stride_bytes == 0;
    axes.push_back(axis);
  }
  for (; !axes.empty() && axes.back().stride_bytes == piece_bytes; axes.pop_back()) piece_bytes *= axes.back().length;
  std::string memory = read_memory(value);
  if (axes.empty()) {
    value.bytes = std::move(memory);
  } else {
    gather(memory.data() + (first - value.address), axes, piece_bytes, value.bytes);
  }
}

}  // namespace

std::size_t HeldValue::digest() const { return std::hash<std::string>()(is_array() ? bytes : text); }

HeldValues read_values(const Json& descriptions) {
  HeldValues values;
  for (const Json& description : descriptions) {
    HeldValue value{.path = description.at("path").get<std::string>(),
                    .type = description.value("type", ""),
                    .text = description.value("text", ""),
                    .readable = description.value("readable", true),
                    .shape = description.value("shape", std::vector<std::int64_t>()),
                    .on_gpu = description.value("on_gpu", false)};
    if (value.is_array()) read_elements(description, value);
    values.push_back(std::move(value));
  }
  return values;
}

std::size_t digest_of(const HeldValues& values) {
  std::size_t digest = 0;
  for (const HeldValue& value : values) digest = digest * 31 + value.digest();
  return digest;
}

}  // namespace gpuwork::python
