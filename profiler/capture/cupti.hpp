// The seam in front of CUPTI: the functions that capture uses, from a library loaded at run time or from a test.
#pragma once

#include <cupti.h>

#include <stdexcept>
#include <string>

namespace gpuwork::capture {

#define GPUWORK_CUPTI_FUNCTIONS(X)         \
  X(ActivityConfigureUnifiedMemoryCounter) \
  X(ActivityDisable)                       \
  X(ActivityEnable)                        \
  X(ActivityEnableAndDump)                 \
  X(ActivityEnableDeviceGraph)             \
  X(ActivityEnableDriverApi)               \
  X(ActivityEnableRuntimeApi)              \
  X(ActivityFlushAll)                      \
  X(ActivityGetNextRecord)                 \
  X(ActivityGetNumDroppedRecords)          \
  X(ActivityRegisterCallbacks)             \
  X(ActivitySetAttribute)                  \
  X(EnableCallback)                        \
  X(EnableDomain)                          \
  X(GetCallbackName)                       \
  X(GetContextId)                          \
  X(GetDeviceId)                           \
  X(GetGraphNodeId)                        \
  X(GetResultString)                       \
  X(GetStreamIdEx)                         \
  X(GetVersion)                            \
  X(SetThreadIdType)                       \
  X(Subscribe)

struct Cupti {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define GPUWORK_CUPTI_MEMBER(name) decltype(&cupti##name) name = nullptr;
  GPUWORK_CUPTI_FUNCTIONS(GPUWORK_CUPTI_MEMBER)
#undef GPUWORK_CUPTI_MEMBER
#if CUPTI_API_VERSION >= 130000
  decltype(&cuptiSubscribe_v2) Subscribe_v2 = nullptr;  ///< Null with the library of CUDA 12.
#endif
  void* library = nullptr;  ///< For dlsym.
};

class CuptiError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The first of `cupti_candidates` that is of version 12.9 or 13, whichever headers this was built with. Throws
/// CuptiError if there is none.
Cupti load_cupti();
/// The same, but CUPTI 12.9 gives no counters, so a later one comes first.
Cupti load_cupti_for_counters();

bool is_of_cuda_12(const Cupti& cupti);

/// CUPTI opens its library of metrics by name alone, and so would miss the one beside it in a wheel, or take another
/// version's. This opens the right one first, once.
void load_metrics_library(const Cupti& cupti);

/// "13.0.1"
std::string cupti_version(const Cupti& cupti);

/// Throws CuptiError with the call, the code and, where there is one, the remedy.
void check(const Cupti& cupti, CUptiResult result, const char* call);

/// The variants of a function (_ptsz, WithFlags) start with the same arguments.
template <class Arguments>
const Arguments& arguments_of(const CUpti_CallbackData& call) {
  return *static_cast<const Arguments*>(call.functionParams);
}

}  // namespace gpuwork::capture
