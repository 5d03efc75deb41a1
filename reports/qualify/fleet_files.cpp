// Reads the reports of a fleet.
#include <algorithm>
#include <atomic>
#include <thread>

#include "reports/io/load.hpp"
#include "reports/qualify/fleet.hpp"

namespace gpuwork {
namespace {

struct FleetFile {
  std::filesystem::path path;
  std::vector<GpuProfile> gpus;
  bool complete = true;
  std::exception_ptr error;

  void read() {
    try {
      const Run run = load_run(path);
      gpus = profile_gpus(run, path.string());
      complete = run.complete();
    } catch (...) {
      error = std::current_exception();
    }
  }
};

void read_on_all_cores(std::vector<FleetFile>& files) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> readers(
      std::min<std::size_t>(std::clamp(std::thread::hardware_concurrency(), 1U, 16U), files.size()));
  for (std::jthread& reader : readers) {
    reader = std::jthread([&] {
      for (std::size_t i = next++; i < files.size(); i = next++) files[i].read();
    });
  }
}

}  // namespace

Fleet survey_fleet_files(const std::vector<std::filesystem::path>& paths) {
  std::vector<FleetFile> files;
  for (const std::filesystem::path& path : paths) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(path, ignored) && path.extension() != ".journal";
    for (const std::filesystem::path& file : is_folder ? run_files_in(path) : std::vector{path})
      files.push_back({file});
  }
  read_on_all_cores(files);

  std::vector<GpuProfile> gpus;
  std::vector<std::string> obstacles;
  for (FleetFile& file : files) {
    if (file.error) std::rethrow_exception(file.error);
    if (file.gpus.empty()) obstacles.push_back(file.path.string() + ": the run used no GPU that it describes");
    if (!file.complete) obstacles.push_back(file.path.string() + ": the run is incomplete");
    std::ranges::move(file.gpus, std::back_inserter(gpus));
  }
  Fleet fleet = survey_fleet(gpus);
  std::ranges::move(obstacles, std::back_inserter(fleet.obstacles));
  return fleet;
}

}  // namespace gpuwork
