// Saves CUPTI's buffers from a real GPU as a fixture for the decoder:
//   FIXTURE=tests/data/cupti/NAME.bin CUDA_INJECTION64_PATH=build/tests/libfixture_recorder.so build/tests/guest mixed
// Each record is its size (4 bytes), its bytes with pointers still in them, and the name that it points to, with a 0.
#include <cupti.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace {

std::FILE* fixture = nullptr;

void lend(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *size = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *max_records = 0;
}

void save(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
          std::size_t used) {
  CUpti_Activity* next = nullptr;
  for (bool more = cuptiActivityGetNextRecord(buffer, used, &next) == CUPTI_SUCCESS; more;) {
    const CUpti_Activity* record = next;
    more = cuptiActivityGetNextRecord(buffer, used, &next) == CUPTI_SUCCESS;
    const auto* start = reinterpret_cast<const std::uint8_t*>(record);
    const auto size =
        static_cast<std::uint32_t>((more ? reinterpret_cast<std::uint8_t*>(next) : buffer + used) - start);
    const char* name = "";
    if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE) name = reinterpret_cast<const CUpti_ActivityDevice5*>(record)->name;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      name = reinterpret_cast<const CUpti_ActivityKernel9*>(record)->name;
    }
    std::fwrite(&size, sizeof size, 1, fixture);
    std::fwrite(record, size, 1, fixture);
    std::fwrite(name, std::strlen(name) + 1, 1, fixture);
  }
  std::free(buffer);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  fixture = std::fopen(std::getenv("FIXTURE"), "wb");
  cuptiActivityRegisterCallbacks(lend, save);
  for (const auto kind : {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_RUNTIME}) {
    cuptiActivityEnable(kind);
  }
  std::atexit([] { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
  return 1;
}
