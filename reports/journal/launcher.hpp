// The environment variables that a report may hold, and what they say of a process's place in a job.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace gpuwork::journal {

using Variables = std::map<std::string, std::string>;

/// This process's CUDA and rank settings: the list in docs/recording.md, and no other variable.
Variables reported_variables();

struct JobPlace {
  std::int64_t rank = 0, world_size = 1;
  std::string job;  ///< Empty if the launcher does not name it.
  bool alone_on_host = false;
};

/// From torchrun, mpirun or srun. Where launchers are nested, the inner one counts.
std::optional<JobPlace> find_job_place(const Variables& variables);

}  // namespace gpuwork::journal
