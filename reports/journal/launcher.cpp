#include "reports/journal/launcher.hpp"

#include <array>
#include <charconv>
#include <cstdlib>

namespace gpuwork::journal {
namespace {

struct Launcher {
  const char *rank, *world_size, *ranks_on_host;
  std::array<const char*, 2> job;
};

// A batch script has SLURM_PROCID too, but only a task of srun has SLURM_STEP_NUM_TASKS.
constexpr std::array<Launcher, 4> kLaunchers{{
    {"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", {"TORCHELASTIC_RUN_ID", ""}},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", {"PMIX_NAMESPACE", ""}},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", {"", ""}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
}};

constexpr std::array kOtherVariables{
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",           "CUDA_LAUNCH_BLOCKING",
    "CUDA_MODULE_LOADING",  "CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",
    "LOCAL_RANK",           "OMPI_COMM_WORLD_LOCAL_RANK",  "SLURM_LOCALID"};

std::string text_of(const Variables& variables, const char* name) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

std::optional<std::int64_t> number_of(const Variables& variables, const char* name) {
  const std::string text = text_of(variables, name);
  std::int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

}  // namespace

Variables reported_variables() {
  Variables variables;
  const auto keep = [&](const char* name) {
    if (const char* value = std::getenv(name)) variables[name] = value;
  };
  for (const char* name : kOtherVariables) keep(name);
  for (const Launcher& launcher : kLaunchers) {
    for (const char* name : {launcher.rank, launcher.world_size, launcher.ranks_on_host}) keep(name);
    for (const char* name : launcher.job) keep(name);
  }
  return variables;
}

std::optional<JobPlace> find_job_place(const Variables& variables) {
  for (const Launcher& launcher : kLaunchers) {
    const auto rank = number_of(variables, launcher.rank);
    const auto world_size = number_of(variables, launcher.world_size);
    if (!rank || !world_size || *rank < 0 || *rank >= *world_size) continue;
    JobPlace place{*rank, *world_size, text_of(variables, launcher.job[0])};
    if (const std::string step = text_of(variables, launcher.job[1]); !step.empty()) place.job += "." + step;
    if (place.job == "none") place.job.clear();  // torchrun's default
    // Slurm writes "1(x4)" for one task on each of four nodes, and a list where nodes differ.
    place.alone_on_host = number_of(variables, launcher.ranks_on_host) == 1 &&
                          text_of(variables, launcher.ranks_on_host).find(',') == std::string::npos;
    return place;
  }
  return std::nullopt;
}

}  // namespace gpuwork::journal
