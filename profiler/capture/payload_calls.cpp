#include "profiler/capture/payload_calls.hpp"

#include <dlfcn.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <atomic>
#include <bit>
#include <string>

#include "profiler/capture/growing_list.hpp"
#include "profiler/capture/guard.hpp"
#include "profiler/capture/payload_names.hpp"
#include "profiler/capture/payload_nccl.hpp"

namespace gpuwork::capture::payload {
namespace {

// Each call becomes a plain one. The capture may be in another copy of this library, so we ask it for its functions as
// a copy of NVTX would.
std::array<NvtxFunctionPointer, NVTX_CBID_CORE2_SIZE> plain_functions{};
std::atomic<CaptureControl*> served_capture{nullptr};

int give_function_table(NvtxCallbackModule module, NvtxFunctionTable* table, unsigned* size) {
  static std::array<NvtxFunctionPointer*, plain_functions.size()> slots{};
  if (module != NVTX_CB_MODULE_CORE2) return 0;
  for (std::size_t id = 0; id < slots.size(); ++id) slots[id] = &plain_functions[id];
  *table = slots.data();
  *size = slots.size();
  return 1;
}

const void* give_export_table(std::uint32_t id) {
  static constexpr NvtxExportTableCallbacks kCallbacks{sizeof(NvtxExportTableCallbacks), give_function_table};
  return id == NVTX_ETID_CALLBACKS ? &kCallbacks : nullptr;
}

template <class Result, class... Arguments>
Result call_plain(NvtxCallbackIdCore2 id, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(plain_functions[id])(arguments...);
}

/// It goes on without a name if finding that fails, because the pop will still come.
template <class Result, NvtxCallbackIdCore2 id>
Result begin_named(nvtxDomainHandle_t domain, const Data* payloads, std::size_t count) {
  Name name;
  guarded([&] { name = name_in(domain, {payloads, payloads != nullptr ? count : 0}); });
  nvtxEventAttributes_t event{.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  if (name.registered != nullptr) {
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = static_cast<nvtxStringHandle_t>(const_cast<void*>(name.registered));
  } else {
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = name.text.c_str();
  }
  return call_plain<Result, nvtxDomainHandle_t, const nvtxEventAttributes_t*>(id, domain, &event);
}

void note_payloads(nvtxDomainHandle_t domain, const Data* payloads, std::size_t count) {
  if (payloads != nullptr) guarded([&] { note_nccl_payloads(domain, {payloads, count}, *served_capture); });
}

int pop_range(nvtxDomainHandle_t domain, const Data* payloads, std::size_t count) {
  note_payloads(domain, payloads, count);
  return call_plain<int>(NVTX_CBID_CORE2_DomainRangePop, domain);
}

void end_range(nvtxDomainHandle_t domain, nvtxRangeId_t range, const Data* /*payloads*/, std::size_t /*count*/) {
  call_plain<void>(NVTX_CBID_CORE2_DomainRangeEnd, domain, range);
}

/// NCCL attaches a collective's payloads to a plain push, which holds their number in its reserved field.
int push_with_attached(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  const int depth = call_plain<int>(NVTX_CBID_CORE2_DomainRangePushEx, domain, event);
  if (event != nullptr && event->payloadType == kAttachedPayloads && event->reserved0 > 0) {
    note_payloads(domain, std::bit_cast<const Data*>(event->payload.ullValue),
                  static_cast<std::size_t>(event->reserved0));
  }
  return depth;
}

struct Binary {
  const void* base = nullptr;
  std::string path;  ///< Another binary may come to lie where an unloaded one did.

  bool operator==(const Binary&) const = default;
};

Binary binary_at(const void* address) {
  Dl_info found{};
  if (dladdr(address, &found) == 0 || found.dli_fname == nullptr) return {};
  return {found.dli_fbase, found.dli_fname};
}

struct NvtxCopy {
  ExportTables tables = nullptr;
  Binary binary;
};
GrowingList<NvtxCopy> nvtx_copies;

/// Only the binary that holds NCCL has its pushes searched, so that other ranges do not pay for it.
void read_attached_payloads_of(const Binary& binary) {
  nvtx_copies.each([&](const NvtxCopy& copy) {
    if (binary.base == nullptr || copy.binary != binary) return;
    const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(copy.tables(NVTX_ETID_CALLBACKS));
    NvtxFunctionTable slots = nullptr;
    unsigned size = 0;
    if (callbacks == nullptr || callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &slots, &size) == 0) return;
    constexpr unsigned kSlot = NVTX_CBID_CORE2_DomainRangePushEx;
    if (kSlot < size && slots[kSlot] != nullptr)
      *slots[kSlot] = reinterpret_cast<NvtxFunctionPointer>(push_with_attached);
  });
}

std::uint64_t add_schema(nvtxDomainHandle_t domain, const SchemaAttributes* attributes) {
  std::uint64_t id = 0;
  if (attributes == nullptr) return id;
  guarded([&] {
    id = register_schema(domain, *attributes);
    if (register_nccl_schema(domain, id, *attributes)) read_attached_payloads_of(binary_at(attributes->entries));
  });
  return id;
}

}  // namespace

void note_nvtx_copy(ExportTables tables) noexcept {
  guarded([&] { nvtx_copies.add(NvtxCopy{tables, binary_at(reinterpret_cast<const void*>(tables))}); });
}

void install(const Module& module, CaptureControl& capture) noexcept {
  if (module.id != kModuleId || module.compatibility < kOldestCompatibility ||
      module.compatibility > kNewestCompatibility || module.segment_count == 0) {
    return;
  }
  static const bool has_plain_functions = capture.serve_nvtx(give_export_table);
  if (!has_plain_functions) return;
  served_capture = &capture;
  const auto set = [&segment = *module.segments](Slot slot, auto* function) {
    if (slot < segment.slot_count) segment.slots[slot] = reinterpret_cast<std::intptr_t>(function);
  };
  set(kRegisterSchema, add_schema);
  set(kMark, begin_named<void, NVTX_CBID_CORE2_DomainMarkEx>);
  set(kPush, begin_named<int, NVTX_CBID_CORE2_DomainRangePushEx>);
  set(kPop, pop_range);
  set(kStart, begin_named<nvtxRangeId_t, NVTX_CBID_CORE2_DomainRangeStartEx>);
  set(kEnd, end_range);
}

}  // namespace gpuwork::capture::payload
