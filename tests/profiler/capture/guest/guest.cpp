// A program that loads the capture as the driver does, and launches through the stand-in: `stand_in_guest STEP...`.
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "tests/profiler/capture/stand_in/stand_in.hpp"

namespace {

using namespace gpuwork;

void start_cuda() {
  void* library = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  dlclose(library);
}

void annotate() {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t registered{.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  registered.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxNameOsThreadA(gettid(), "trainer");
  nvtxRangePushW(L"wide \u00e9");
  nvtxDomainRangePushEx(domain, &registered);
  stand_in::launch();
  nvtxRangePop();  // Domains need not nest.
  stand_in::launch();
  nvtxDomainRangePop(domain);
  const nvtxRangeId_t across = nvtxRangeStartA("across");
  std::thread([&] {
    stand_in::launch();
    nvtxRangeEnd(across);
  }).join();
  nvtxMarkA("mark");
  nvtxRangePop();  // One too many.
}

void fork_children() {
  for (const bool runs_handlers : {false, true}) {
    const pid_t child = fork();
    if (child == 0) {
      nvtxMarkA("in child");
      runs_handlers ? std::exit(0) : _exit(0);
    }
    waitpid(child, nullptr, 0);
  }
}

void limit_files() {
  const rlimit limit{2048, 2048};
  setrlimit(RLIMIT_FSIZE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> steps{
      {"cuda", [] { start_cuda(), stand_in::create_context(); }},
      {"cuda_only", start_cuda},
      {"launch", [] { stand_in::launch(); }},
      {"launch_many",
       [] {
         for (int i = 0; i < 5000; ++i) stand_in::launch();
       }},
      {"push", [] { nvtxRangePushA("step \"1\"\\\n\xff<script>"); }},
      {"annotate", annotate},
      {"fork", fork_children},
      {"limit_files", limit_files},
      {"close_files", [] { closefrom(3); }},
      {"nap", [] { usleep(400'000); }},
      {"occupied", stand_in::subscribe_another_tool},
      {"taken", stand_in::take_over_buffers},
      {"pause", pause},
      {"kill", [] { std::raise(SIGKILL); }},
      {"kill_recorder", [] { kill(getppid(), SIGKILL); }},
  };
  for (int i = 1; i < argc; ++i) steps.at(argv[i])();
}
