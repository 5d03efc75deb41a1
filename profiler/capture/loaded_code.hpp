// Keeps the line tables of the modules that a process loads, until an instruction of theirs goes to the journal.
#pragma once

#include <mutex>

#include "profiler/capture/cubin.hpp"
#include "profiler/capture/cupti.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// Of the event that a module was loaded. It may be empty, and does not outlast the callback.
inline std::string_view loaded_cubin(const CUpti_ResourceData& event) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(event.resourceDescriptor);
  return module.pCubin != nullptr ? std::string_view(module.pCubin, module.cubinSize) : "";
}

/// It calls CUPTI only outside its lock, so callbacks may use it.
class LoadedCode {
 public:
  LoadedCode(const Cupti& cupti, journal::Sink& sink) : cupti_(cupti), sink_(sink) {}

  /// Returns the number by which CUPTI knows the module. Throws CuptiError.
  std::uint32_t add(std::string_view cubin);
  /// The record for an instruction, yet without a value. The first of a module writes that module's lines.
  journal::InstructionValue place_of(std::uint32_t module, std::string_view function, std::int64_t offset);

 private:
  const Cupti& cupti_;
  journal::Sink& sink_;
  std::mutex mutex_;
  std::map<std::uint32_t, LineTable> tables_;
};

}  // namespace gpuwork::capture
