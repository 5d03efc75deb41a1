// A program that loads the capture as the driver does, and launches through the stand-in: `stand_in_guest STEP...`.
// A step that starts with "counted:" is taken only in the pass that counts.
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <thread>

#include "reports/journal/settings.hpp"
#include "reports/journal/turns.hpp"
#include "reports/journal/writer.hpp"
#include "tests/profiler/capture/stand_in/stand_in.hpp"

namespace {

using namespace gpuwork;

bool is_counted() { return std::getenv("GPUWORK_COUNTERS") != nullptr; }

void start_cuda() {
  if (is_counted()) dlopen(GPUWORK_STAND_IN_DRIVER, RTLD_NOW);
  void* library = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  dlclose(library);
}

void name_row(const char* row) {
  void* library = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<void (*)(const char*)>(dlsym(library, "gpuwork_count_row"))(row);
  dlclose(library);
}

/// Its launches have the amounts 10, 20, 30 and so on.
void launch_add() {
  static std::atomic<int> launches = 0;
  stand_in::launch_through_driver("_Z3addPi", 10 * ++launches);
}

void launch_other_code() {
  static char function = 0;
  stand_in::launch_through_driver("_Z3addPi", 3, 0, reinterpret_cast<CUfunction>(&function));
}

void launch_growing_grids() {
  for (int blocks = 1; blocks <= 40; ++blocks) stand_in::launch_through_driver("grows", blocks, blocks);
}

void launch_from_threads() {
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (int i = 0; i < 50; ++i) launch_add();
    });
  }
}

void call_driver(CUpti_CallbackId id) {
  stand_in::around_driver_call(id, nullptr, [] { return CUDA_SUCCESS; });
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

/// Returns when the GPUs' first readings are in the journal.
void await_readings() {
  const auto has_readings = [](const std::filesystem::directory_entry& file) {
    return file.path().filename().native().starts_with("_gpus") && file.file_size() > 0;
  };
  const char* journal = std::getenv("GPUWORK_JOURNAL");
  while (journal != nullptr && !std::ranges::any_of(std::filesystem::directory_iterator(journal), has_readings)) {
    usleep(10'000);
  }
}

std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

void say(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

/// Runs 12 steps that each wait for their kernels, say $SIDE, and then call `host_work`.
void run_steps(const std::function<void(int)>& host_work) {
  for (int step = 0; step < 12; ++step) {
    stand_in::launch("forward");
    stand_in::launch("backward");
    call_driver(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize);
    say(variable("SIDE"));
    host_work(step);
  }
}

void sleep_in_steps() {
  run_steps([](int) { usleep(1000 * std::stoi(variable("STEP_MS", "20"))); });
}

/// As if its input came over a network, at a rate that no pause changes.
void await_input_in_steps() {
  const auto start = std::chrono::steady_clock::now();
  run_steps([&](int step) { std::this_thread::sleep_until(start + std::chrono::milliseconds(60) * (step + 1)); });
}

/// A child says "+" whenever it runs.
void steps_with_loader() {
  const pid_t loader = fork();
  if (loader == 0) {
    while (true) {
      say("+");
      usleep(5000);
    }
  }
  sleep_in_steps();
  kill(loader, SIGKILL);
}

/// Takes turns as a benchmark program does. Each letter of $ROWS is a benchmark, which says $SIDE and it twice.
void take_turns_in_rows() {
  const auto client = journal::TurnClient::from_environment();
  for (const char row : variable("ROWS")) {
    for (int turn = 0; turn < 2; ++turn) {
      if (client) std::ignore = client->pass({&row, 1}, true);
      say(variable("SIDE") + row + " ");
    }
    if (client) std::ignore = client->pass({&row, 1}, false);
  }
}

/// Wants $TURNS turns in each of three benchmarks, stays as long as it is asked to, and says $SIDE when it leaves one.
void leave_rows() {
  const journal::TurnClient client = journal::TurnClient::from_environment().value();
  for (const char* row : {"x", "y", "z"}) {
    for (int turn = std::stoi(variable("TURNS")); turn > 0; --turn) std::ignore = client.pass(row, true);
    while (client.pass(row, false)) {
    }
    say(variable("SIDE"));
  }
}

/// Writes made-up results as a benchmark program does: a row that repeats exactly, and one that scatters by a few
/// percent.
void write_rows() {
  const std::int64_t repetition = journal::decode_settings(variable(journal::kSettingsVariable)).repetition;
  const std::int64_t slower = (repetition / 2 + (variable("SIDE") == "b" ? 1 : 0)) % 2;  // Each side in turn.
  journal::Writer writer(variable(journal::kFolderVariable), "rows");
  writer.write(journal::ProcessStart{getpid(), repetition, {"host"}, {"guest"}});
  for (const auto& [name, ns] : {std::pair<std::string, std::int64_t>("steady", 100'000),
                                 {"scattered", 100'000 + slower * 3000 + repetition % 2 * 9000}}) {
    if (variable(journal::kFlagsVariable).find("--gpuwork_skip=" + name) != std::string::npos) continue;
    if (name == "steady") usleep(100'000);
    const std::string document =
        R"({"start_unix_ns": ")" + std::to_string(journal::now().unix_ns) + R"(", "benchmarks": [{"name": ")" + name +
        R"(", "samples": [{"metrics": {"kernel_ns": {"count": 9, "median": )" + std::to_string(ns) + "}}}]}]}";
    writer.write(journal::Document{{document}});
  }
  writer.write(journal::End{journal::now()});
  writer.flush();
}

/// Two kernels stay unfinished until the report of a hang is there. Then the host's wait for them returns.
void hang_until_reported() {
  stand_in::launch("before");
  stand_in::launch("spin", false);
  stand_in::launch("after", false);
  const auto is_report = [](const auto& file) { return file.path().filename().native().starts_with("stuck-"); };
  const auto folder = std::filesystem::path(variable(journal::kFolderVariable)).parent_path();
  for (int i = 0; i < 3000 && std::ranges::none_of(std::filesystem::directory_iterator(folder), is_report); ++i)
    usleep(10'000);
  usleep(100'000);
  std::filesystem::copy(folder, "while_stuck");
  call_driver(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize);
}

/// 1,000 steps of two kernels and 2 ms. One of them sleeps for a second more.
void run_many_steps() {
  for (int step = 0; step < 1000; ++step) {
    stand_in::launch("forward");
    stand_in::launch("backward");
    usleep(step == 400 ? 1'000'000 : 2000);
  }
}

/// A launch every 20 us, with the CPU busy in between, until the file `stop` is there or a minute has passed.
void launch_for_a_while() {
  for (int i = 0; i < 3'000'000 && access("stop", F_OK) != 0; ++i) {
    stand_in::launch_with("kernel", nullptr);
    const auto next = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
    while (std::chrono::steady_clock::now() < next) {
    }
  }
}

void chain_handler() {
  static void (*earlier)(int) = nullptr;
  earlier = std::signal(SIGTERM, [](int signal) {
    if (earlier != SIG_DFL) earlier(signal);
  });
}

void limit_files() {
  const rlimit limit{2048, 2048};
  setrlimit(RLIMIT_FSIZE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> steps{
      {"cuda",
       [] {
         start_cuda();
         if (!is_counted()) stand_in::create_context();
       }},
      {"load_module", [] { stand_in::load_module((std::ostringstream() << std::ifstream("k.cubin").rdbuf()).str()); }},
      {"cuda_only", start_cuda},
      {"launch", [] { stand_in::launch(); }},
      {"launch_many",
       [] {
         for (int i = 0; i < 5000; ++i) stand_in::launch();
       }},
      {"add", launch_add},
      {"wide_add", [] { stand_in::launch_through_driver("_Z3addPi", 70, 4096); }},
      {"other_add", launch_other_code},
      {"growing_grids", launch_growing_grids},
      {"enter", [] { nvtxRangePushA("part"); }},
      {"leave", [] { nvtxRangePop(); }},
      {"profiler_start", [] { call_driver(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart); }},
      {"profiler_stop", [] { call_driver(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop); }},
      {"add_from_threads", launch_from_threads},
      {"scale", [] { stand_in::launch_through_driver("scale", 0.1); }},
      {"begin_capture", [] { call_driver(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2); }},
      {"end_capture", [] { call_driver(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture); }},
      {"first_row", [] { name_row("first"); }},
      {"second_row", [] { name_row("second"); }},
      {"no_row", [] { name_row(nullptr); }},
      {"graph", [] { call_driver(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch); }},
      {"busy_counters", [] { stand_in::refuse_counters(CUPTI_ERROR_HARDWARE_BUSY); }},
      {"drop_range", stand_in::drop_next_range},
      {"steps", sleep_in_steps},
      {"steps_with_loader", steps_with_loader},
      {"steps_on_input", await_input_in_steps},
      {"hang", hang_until_reported},
      {"many_steps", run_many_steps},
      {"busy", launch_for_a_while},
      {"write_rows", write_rows},
      {"rows", take_turns_in_rows},
      {"leave_rows", leave_rows},
      {"await_readings", await_readings},
      {"push", [] { nvtxRangePushA("step \"1\"\\\n\xff<script>"); }},
      {"annotate", annotate},
      {"fork", fork_children},
      {"limit_files", limit_files},
      {"close_files", [] { closefrom(3); }},
      {"nap", [] { usleep(400'000); }},
      {"occupied", [] { stand_in::subscribe_another_tool(true); }},
      {"taken", stand_in::take_over_buffers},
      {"_exit", [] { _exit(5); }},
      {"quick_exit", [] { std::quick_exit(5); }},
      {"_exit_in_handler", [] { std::signal(SIGUSR1, [](int) { _Exit(5); }), std::raise(SIGUSR1); }},
      {"terminate", [] { kill(getpid(), SIGTERM); }},
      {"end_as_python_after_ctrl_c", [] { std::signal(SIGINT, SIG_DFL), kill(getpid(), SIGINT); }},
      {"ignored_interrupt", [] { std::signal(SIGINT, SIG_IGN), std::raise(SIGINT); }},
      {"own_handler", [] { std::signal(SIGTERM, [](int) {}); }},
      {"chaining_handler", chain_handler},
      {"execl", [&] { execl(argv[0], argv[0], "cuda", "launch", nullptr); }},
      {"execle",
       [] {
         execle("/bin/sh", "sh", "-c", "exit $A", nullptr, std::array{"A=5", static_cast<const char*>(nullptr)}.data());
       }},
      {"execvp",
       [] {
         execvp("true", std::array{const_cast<char*>("true"), static_cast<char*>(nullptr)}.data());
       }},
      {"failed_exec", [] { execlp("/nonexistent", "", nullptr), say(errno == ENOENT ? "ENOENT" : ""); }},
      {"pause", pause},
      {"kill", [] { std::raise(SIGKILL); }},
      {"kill_recorder", [] { kill(getppid(), SIGKILL); }},
  };
  constexpr std::string_view kCounted = "counted:";
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    if (!step.starts_with(kCounted)) {
      steps.at(step)();
    } else if (is_counted()) {
      steps.at(step.substr(kCounted.size()))();
    }
  }
}
