#include "profiler/capture/loaded_code.hpp"

#include <cupti_pcsampling.h>

#include <utility>

#include "profiler/capture/named_calls.hpp"

namespace gpuwork::capture {

std::uint32_t LoadedCode::add(std::string_view cubin) {
  CUpti_GetCubinCrcParams checksum{CUPTI_PCSAMPLING_STRUCT_SIZE(CUpti_GetCubinCrcParams, cubinCrc), cubin.size(),
                                   cubin.data()};
  call_by_name(cupti_, "cuptiGetCubinCrc", &checksum);
  const auto module = static_cast<std::uint32_t>(checksum.cubinCrc);
  LineTable table = Cubin(cubin).line_table();
  const std::scoped_lock lock(mutex_);
  if (!table.starts.empty()) tables_.try_emplace(module, std::move(table));
  return module;
}

journal::InstructionValue LoadedCode::place_of(std::uint32_t module, std::string_view function, std::int64_t offset) {
  journal::InstructionValue record{.module = module, .function = {function}, .offset = offset};
  const std::scoped_lock lock(mutex_);
  const auto found = tables_.find(module);
  if (found == tables_.end()) return record;
  LineTable& table = found->second;
  if (!table.bytes.empty()) sink_.write(journal::ModuleLines{module, {std::exchange(table.bytes, {})}});
  for (journal::SubroutineCall call : std::exchange(table.calls, {})) {
    call.module = module;
    sink_.write(call);
  }
  if (const auto start = table.starts.find(function); start != table.starts.end()) record.address = start->second;
  return record;
}

}  // namespace gpuwork::capture
