// What the guests call in place of CUDA's runtime and of PyTorch's engine. It launches through the stand-in for CUPTI.
#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "tests/profiler/capture/stand_in/stand_in.hpp"

namespace {

using namespace gpuwork;

struct Shared {
  std::mutex mutex;
  std::set<std::string> names;
  std::condition_variable changed;
  void (*task)() = nullptr;
  const char* kernel = nullptr;
  bool has_engine = false;
};
Shared* shared = nullptr;

/// Records point to their kernels' names.
const char* lasting(const char* name) {
  const std::scoped_lock lock(shared->mutex);
  return shared->names.emplace(name).first->c_str();
}

void run_engine() {
  pthread_setname_np(pthread_self(), "pt_autograd_0");
  for (std::unique_lock lock(shared->mutex);; shared->changed.notify_all()) {
    shared->changed.wait(lock, [] { return shared->kernel != nullptr; });
    lock.unlock();
    stand_in::launch_with(shared->kernel, nullptr);
    if (shared->task != nullptr) shared->task();
    lock.lock();
    shared->kernel = nullptr;
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names that nvcc's code calls.
#pragma GCC visibility push(default)
extern "C" {

void start() {
  shared = new Shared;
  stand_in::start_over_in_child();
  reinterpret_cast<int (*)()>(dlsym(dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))();
  stand_in::create_context();
}

void launch(const char* name) { stand_in::launch_with(lasting(name), nullptr); }

/// Has the engine's thread launch that kernel and call `task`, and waits for it.
void run_backward(const char* name, void (*task)()) {
  const char* kernel = lasting(name);
  std::unique_lock lock(shared->mutex);
  if (!std::exchange(shared->has_engine, true)) std::thread(run_engine).detach();
  shared->task = task;
  shared->kernel = kernel;
  shared->changed.notify_all();
  shared->changed.wait(lock, [] { return shared->kernel == nullptr; });
}

/// Launches from a thread without a name, and waits for it.
void launch_from_worker(const char* name) { std::thread(launch, name).join(); }

void begin_capture(CUgraph graph) { stand_in::tell_of_graph(CUPTI_CBID_RESOURCE_GRAPH_CREATED, {.graph = graph}); }

void capture(CUgraph graph, CUgraphNode node) {
  stand_in::tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, {.graph = graph, .node = node});
}

void instantiate(CUgraphNode original, CUgraphNode node) {
  stand_in::tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, {.node = node});
  stand_in::tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, {.node = node, .originalNode = original});
  stand_in::tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, {.node = original});
}

void replay(const char* name, std::uint64_t node) { stand_in::launch_with(lasting(name), nullptr, node); }

int __cudaLaunchKernel() {
  launch("kernel");
  return 0;
}
// What nvcc calls before CUDA 13. CUPTI's headers declare it with its arguments.
int launch_kernel() asm("cudaLaunchKernel");
int launch_kernel() { return __cudaLaunchKernel(); }
int __cudaGetKernel() { return 0; }
int __cudaPushCallConfiguration() { return 0; }
int __cudaPopCallConfiguration() { return 0; }
int __cudaInitModule() { return 0; }
void* __cudaRegisterFatBinary() { return nullptr; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaRegisterFunction() {}
void __cudaUnregisterFatBinary() {}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
