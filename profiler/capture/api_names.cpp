#include "profiler/capture/api_names.hpp"

#include <algorithm>
#include <array>

namespace gpuwork::capture {

ApiNames::ApiNames(const Cupti& cupti, CUpti_CallbackDomain domain) {
  for (CUpti_CallbackId id = 1; id < kIdLimit; ++id) {
    const char* found = nullptr;
    if (cupti.GetCallbackName(domain, id, &found) != CUPTI_SUCCESS || found == nullptr) continue;
    const std::string_view name(found);
    if (name.find("cu") == std::string_view::npos) continue;
    entries_.resize(id + 1);
    entries_[id] = {std::string(name.substr(0, name.find('_', name.find_first_not_of('_')))),
                    name.find("_pt") != std::string_view::npos};
  }
}

std::string_view ApiNames::name(CUpti_CallbackId id) const {
  return id < entries_.size() ? entries_[id].name : std::string_view();
}

std::vector<CUpti_CallbackId> ApiNames::select(const Choice& accepts) const {
  std::vector<CUpti_CallbackId> ids;
  for (CUpti_CallbackId id = 0; id < entries_.size(); ++id) {
    if (accepts(entries_[id].name)) ids.push_back(id);
  }
  return ids;
}

ApiNames::Set ApiNames::set_of(const Choice& accepts) const {
  Set set;
  for (const CUpti_CallbackId id : select(accepts)) set[id] = true;
  return set;
}

bool is_query_call(std::string_view name) { return name.ends_with("StreamQuery") || name.ends_with("EventQuery"); }

bool is_launch_call(std::string_view name) {
  static constexpr auto kVerbs = std::to_array<std::string_view>(
      {// Work
       "Launch", "GraphLaunch", "GraphUpload", "Memcpy", "Memset", "MemPrefetch", "StreamAddCallback",
       // Waits and events
       "DeviceSynchronize", "ThreadSynchronize", "CtxSynchronize", "StreamSynchronize", "EventSynchronize",
       "StreamWaitEvent", "EventRecord", "CtxRecordEvent", "CtxWaitEvent", "GreenCtxRecordEvent", "GreenCtxWaitEvent",
       "StreamWaitValue", "StreamWriteValue", "StreamBatchMemOp",
       // Memory
       "Malloc", "MemAlloc", "Free", "MemFree", "HostAlloc", "MemHostAlloc", "HostRegister", "MemHostRegister",
       "HostUnregister", "MemHostUnregister", "MemAddressReserve", "MemAddressFree", "MemCreate", "MemRelease",
       "MemMap", "MemUnmap", "MemSetAccess",
       // Code
       "ModuleLoad", "ModuleUnload", "LibraryLoad", "LibraryUnload"});
  // Launches with <<<>>> go through "__cudaLaunchKernel" in some runtimes.
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  if (!name.starts_with("cu")) return false;
  name.remove_prefix(name.starts_with("cuda") ? 4 : 2);
  return std::any_of(kVerbs.begin(), kVerbs.end(), [&](std::string_view verb) { return name.starts_with(verb); });
}

}  // namespace gpuwork::capture
