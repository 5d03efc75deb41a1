// A rank that annotates its collectives as NCCL does: `nccl_guest RANK [hang]`. It exits 77 where NVTX lacks payloads.
#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <dlfcn.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <string>

#include "reports/journal/records.hpp"
#include "tests/profiler/capture/stand_in/stand_in.hpp"

namespace {

enum Function : std::uint8_t { kAllGather = 4, kAllReduce = 5, kSend = 9, kInit = 11, kSplit = 13 };
constexpr std::uint64_t kWorld = 0xF00DF00DF00DF00D, kPart = 0xBEEF;

struct Values {
  std::uint64_t communicator;
  std::size_t bytes;
  int ranks;
};

constexpr std::array<nvtxPayloadSchemaEntry_t, 3> kEntries{{
    {0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "NCCL communicator ID"},
    {0, NVTX_PAYLOAD_ENTRY_TYPE_SIZE, "Message size [bytes]", nullptr, 0, offsetof(Values, bytes)},
    {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "No. of ranks", nullptr, 0, offsetof(Values, ranks)},
}};

nvtxDomainHandle_t domain = nullptr;

std::uint64_t schema_of(Function function) {
  static std::array<std::uint64_t, kSplit + 1> ids{};
  const nvtxPayloadSchemaAttr_t attributes{
      .fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID,
      .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
      .entries = kEntries.data(),
      .numEntries = kEntries.size(),
      .schemaId = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START + std::uint64_t{function}};
  if (ids.at(function) == 0) ids.at(function) = nvtxPayloadSchemaRegister(domain, &attributes);
  return ids.at(function);
}

void push(const char* name, const nvtxPayloadData_t* data = nullptr) {
  nvtxEventAttributes_t event{.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  if (data != nullptr) {
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = 1;
    event.payload.ullValue = NVTX_POINTER_AS_PAYLOAD_ULLVALUE(data);
  }
  nvtxDomainRangePushEx(domain, &event);
}

/// A communicator's id is known only when the call ends.
void make(Function function, Values values) {
  push("ncclCommInit");
  const nvtxPayloadData_t data{schema_of(function), sizeof values, &values};
  nvtxRangePopPayload(domain, &data, 1);
}

void call(Function function, Values values, std::size_t size = sizeof(Values)) {
  const nvtxPayloadData_t data{schema_of(function), size, &values};
  push("ncclCollective", &data);
  nvtxDomainRangePop(domain);
}

void run_kernel(std::uint64_t microseconds) {
  const auto now = static_cast<std::uint64_t>(gpuwork::journal::now().unix_ns);
  gpuwork::stand_in::run({.name = "ncclDevKernel_Generic", .start_ns = now + 1000, .duration_ns = 1000 * microseconds});
  usleep(microseconds + 1000);
}

}  // namespace

int main(int count, char** words) {
  if (count < 2) return 0;
  const bool first = std::string(words[1]) == "0";
  reinterpret_cast<int (*)()>(dlsym(dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))();
  gpuwork::stand_in::create_context();
  domain = nvtxDomainCreateA("NCCL");
  make(kInit, {kWorld, 0, 2});
  make(kSplit, {kPart, 0, 64});
  for (int step = 0; step < 3; ++step) {
    if (step == 2) nvtxRangePushA("last");
    call(kAllReduce, {kWorld, 1'000'000});
    run_kernel(first ? 300 : 100);
    if (step == 2) nvtxRangePop();
    call(kSend, {kWorld, 5});
    run_kernel(10);
    call(kAllGather, {kPart, 500'000});
    run_kernel(50);
  }
  call(kAllGather, {kPart, 7});
  call(kAllGather, {kPart, 9});
  run_kernel(10);
  call(kAllReduce, {kWorld, 1}, 4);  // Too short to hold a communicator.
  if (count > 2) {
    if (first) call(kAllReduce, {kWorld, 1'000'000});
    usleep(2'500'000);
  }
  return 0;
}
#else
int main() { return 77; }
#endif
