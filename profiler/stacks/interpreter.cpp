#include "profiler/stacks/interpreter.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace gpuwork::stacks {
namespace {

// clang-format off
constexpr auto kLayouts = std::to_array<PythonLayout>({
    //   thread    frame              code                                    string    collector
    {10,  0, 24,   24, 32, 96,  0,    36, 40, 104, 112, 120, 176,   0,  0,    48, 72,   616, 200},
    {11, 56,  8,   48, 32, 56, 69,    48, 72, 112, 120, 136, 184, 168,  0,    48, 72,   648, 200},
    {12, 56,  0,    8,  0, 56, 70,    48, 68, 112, 120, 136, 192, 176, 92,    40, 56,   112, 200},
    {13,  0, 72,    8,  0, 56, 70,    48, 68, 112, 120, 136, 200, 184, 92,    40, 56,    80, 576},
    {14,  0, 72,    8,  0, 56, 74,    48, 68, 112, 120, 136, 208, 192, 92,    40, 56,    88, 656},
});
// clang-format on

constexpr std::size_t kTypeBasicSize = 32, kThreadInterpreter = 16, kGenerations = 24, kYoungestGeneration = 96;
constexpr int kFirstWithDebugOffsets = 13;

template <class Pointer>
Pointer exported(const char* name) {
  return reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
}

[[noreturn]] void refuse(const std::string& interpreter) {
  throw UnknownInterpreter(interpreter +
                           " is not known, so there are no stacks. They need CPython 3.10 to 3.14 with the GIL.");
}

}  // namespace

std::optional<Interpreter> Interpreter::find() {
  if (exported<void*>("PyPy_GetVersion") != nullptr) refuse("PyPy");
  const auto describe = exported<const char* (*)()>("Py_GetVersion");
  if (describe == nullptr) return std::nullopt;
  const std::string description = describe();
  const std::string version = description.substr(0, description.find(' '));
  const auto* layout = std::ranges::find_if(
      kLayouts, [&](const PythonLayout& each) { return version.starts_with("3." + std::to_string(each.minor) + "."); });
  // Layouts change until the release candidates.
  if (layout == kLayouts.end() || version.find_first_of("ab") != std::string::npos) refuse("Python " + version);

  Interpreter python;
  python.layout = *layout;
  python.code_type = exported<Address>("PyCode_Type");
  python.runtime_ = exported<Address>("_PyRuntime");
  python.this_thread_ = exported<void* (*)()>("PyGILState_GetThisThreadState");
  python.shuts_down_ = exported<int (*)()>(layout->minor < 13 ? "_Py_IsFinalizing" : "Py_IsFinalizing");
  // A build without the GIL, or one that traces references, has larger objects.
  if (OwnMemory memory; python.code_type == 0 || python.runtime_ == 0 || python.this_thread_ == nullptr ||
                        python.shuts_down_ == nullptr ||
                        read(memory, python.code_type + kTypeBasicSize) != layout->code_bytes) {
    refuse("This build of Python " + version);
  }
  return python;
}

// PyInterpreterState changes even between patch releases. So older versions must show a pointer of the collector to its
// own first generation, and newer ones say where things are.
bool Interpreter::collects_garbage(Address thread) const {
  CheckedMemory memory;
  const bool is_told = layout.minor >= kFirstWithDebugOffsets;
  const auto offset = [&](std::size_t field) { return is_told ? read(memory, runtime_ + field) : field; };
  const Address collector = read(memory, thread + kThreadInterpreter) + offset(layout.collector);
  if (!is_told && read(memory, collector + kYoungestGeneration) != collector + kGenerations) return false;
  return read<int>(memory, collector + offset(layout.collecting)) == 1 && !memory.failed();
}

}  // namespace gpuwork::stacks
