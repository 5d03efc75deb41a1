#include "profiler/capture/nvtx.hpp"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <codecvt>
#include <locale>
#include <utility>
#include <vector>

#include "profiler/capture/capture.hpp"
#include "profiler/capture/guard.hpp"
#include "profiler/capture/instance.hpp"

namespace gpuwork::capture {
namespace {

using Attributes = const nvtxEventAttributes_t*;
using Domain = nvtxDomainHandle_t;

// A handle of a domain or a registered string points to its text, which is never freed.
std::string_view text_of_handle(const void* handle) {
  return handle != nullptr ? *static_cast<const std::string*>(handle) : std::string_view();
}

std::string message_of(const char* text) { return text != nullptr ? text : ""; }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // Nothing else in the library is free of the locale.
std::string message_of(const wchar_t* text) {
  return std::wstring_convert<std::codecvt_utf8<wchar_t>>("invalid text").to_bytes(text != nullptr ? text : L"");
}
#pragma GCC diagnostic pop

std::string message_of(Attributes attributes) {
  switch (attributes != nullptr ? attributes->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return message_of(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return message_of(attributes->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return std::string(text_of_handle(attributes->message.registered));
    default:
      return "";
  }
}

void with_capture(auto&& use) {
  if (Capture* capture = instance()) guarded([&] { use(*capture); });
}

template <class Message>
std::int64_t begin_range(Domain domain, Message message, RangeScope scope) {
  std::int64_t id = 0;
  with_capture([&](Capture& capture) { id = capture.start_range(message_of(message), text_of_handle(domain), scope); });
  return id;
}

/// Each domain has a stack of its own; they are kept as one. It has no destructor, because ranges are still pushed
/// and popped while a thread's objects are being destroyed: its memory is freed whenever it becomes empty.
using Stack = std::vector<std::pair<Domain, std::int64_t>>;
thread_local Stack* pushed = nullptr;

int depth_in(Domain domain) {
  return static_cast<int>(
      std::count_if(pushed->begin(), pushed->end(), [&](const auto& entry) { return entry.first == domain; }));
}

template <class Message>
int push_in(Domain domain, Message message) {
  int depth = -1;
  guarded([&] {
    if (pushed == nullptr) pushed = new Stack;
    depth = depth_in(domain);
    pushed->emplace_back(domain, begin_range(domain, message, RangeScope::thread));
  });
  return depth;
}

void end_in(Domain /*domain*/, nvtxRangeId_t id) {
  with_capture([&](Capture& capture) { capture.end_range(static_cast<std::int64_t>(id)); });
}

int pop_in(Domain domain) {
  if (pushed == nullptr) return -1;
  const auto top =
      std::find_if(pushed->rbegin(), pushed->rend(), [&](const auto& entry) { return entry.first == domain; });
  if (top == pushed->rend()) return -1;
  end_in(domain, top->second);
  pushed->erase(std::next(top).base());
  const int depth = depth_in(domain);
  if (pushed->empty()) delete std::exchange(pushed, nullptr);
  return depth;
}

template <class Message>
nvtxRangeId_t start_in(Domain domain, Message message) {
  return begin_range(domain, message, RangeScope::process);
}

template <class Message>
void mark_in(Domain domain, Message message) {
  begin_range(domain, message, RangeScope::instant);
}

template <class Handle, class Message>
Handle register_text(Message message) {
  const void* text = nullptr;
  with_capture([&](Capture& capture) { text = capture.lasting_text(message_of(message)); });
  return static_cast<Handle>(const_cast<void*>(text));
}

template <class Message>
nvtxStringHandle_t register_in(Domain /*domain*/, Message message) {
  return register_text<nvtxStringHandle_t>(message);
}

template <class Message>
void name_thread(std::uint32_t thread, Message name) {
  with_capture([&](Capture& capture) { capture.name_thread(thread, message_of(name)); });
}

template <auto function, class... Arguments>
auto in_default_domain(Arguments... arguments) {
  return function(nullptr, arguments...);
}

class FunctionTable {
 public:
  FunctionTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) slots_ = nullptr;
  }

  template <class Result, class... Arguments>
  void set(unsigned id, Result (*function)(Arguments...)) const {
    if (slots_ != nullptr && id < size_ && slots_[id] != nullptr) {
      *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  }

  /// The Ex, A and W forms of a function have consecutive ids.
  template <class Message>
  void set_default_domain_form(unsigned form) const {
    set(NVTX_CBID_CORE_MarkEx + form, in_default_domain<mark_in<Message>, Message>);
    set(NVTX_CBID_CORE_RangeStartEx + form, in_default_domain<start_in<Message>, Message>);
    set(NVTX_CBID_CORE_RangePushEx + form, in_default_domain<push_in<Message>, Message>);
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned size_ = 0;
};

void end_in_default_domain(nvtxRangeId_t id) { end_in(nullptr, id); }
int pop_in_default_domain() { return pop_in(nullptr); }

}  // namespace

bool install_nvtx(const void* (*get_export_table)(std::uint32_t)) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return false;

  const FunctionTable core(*callbacks, NVTX_CB_MODULE_CORE);
  core.set_default_domain_form<Attributes>(0);
  core.set_default_domain_form<const char*>(1);
  core.set_default_domain_form<const wchar_t*>(2);
  core.set(NVTX_CBID_CORE_RangeEnd, end_in_default_domain);
  core.set(NVTX_CBID_CORE_RangePop, pop_in_default_domain);
  core.set(NVTX_CBID_CORE_NameOsThreadA, name_thread<const char*>);
  core.set(NVTX_CBID_CORE_NameOsThreadW, name_thread<const wchar_t*>);

  const FunctionTable domains(*callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainMarkEx, mark_in<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, start_in<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, end_in);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, push_in<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, pop_in);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, register_in<const char*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, register_in<const wchar_t*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, register_text<Domain, const char*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, register_text<Domain, const wchar_t*>);
  return true;
}

}  // namespace gpuwork::capture
