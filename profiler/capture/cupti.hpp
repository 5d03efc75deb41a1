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
  decltype(&cuptiSubscribe_v2) Subscribe_v2 = nullptr;
#endif
  void* library = nullptr;  ///< For dlsym.
};

class CuptiError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The library that GPUWORK_CUPTI names; else the copy that the process already has, so that it does not get two;
/// else the toolkit's. Throws CuptiError if there is none, or if its records have another layout than ours.
Cupti load_cupti();

/// "13.0.1"
std::string cupti_version(const Cupti& cupti);

/// Throws CuptiError with the call, the code and, where there is one, the remedy.
void check(const Cupti& cupti, CUptiResult result, const char* call);

}  // namespace gpuwork::capture
