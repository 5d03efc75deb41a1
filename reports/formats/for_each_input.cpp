#include "reports/formats/for_each_input.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <thread>

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

/// The analysis of a report takes about six times its size in memory.
constexpr std::uintmax_t kOpenInputBytes = std::uintmax_t{200} << 20U;
constexpr std::uintmax_t kUsualPacking = 8;

/// An estimate. What cannot be measured counts as nothing, and is left to the reader.
std::uintmax_t unpacked_bytes(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (!error) return path.extension() == ".gz" ? kUsualPacking * size : size;
  std::uintmax_t sum = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::uintmax_t part = entry.file_size(error);
    if (!error) sum += part;
  }
  return sum;
}

std::size_t thread_count(const std::vector<fs::path>& paths) {
  std::uintmax_t largest = 1;
  for (const fs::path& path : paths) largest = std::max(largest, unpacked_bytes(path));
  return std::max<std::size_t>(
      std::min<std::size_t>({kOpenInputBytes / largest, std::thread::hardware_concurrency(), paths.size()}), 1);
}

}  // namespace

void for_each_input(const std::vector<fs::path>& paths, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> errors(paths.size());
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t i = 0; (i = next++) < paths.size();) {
      try {
        work(i);
      } catch (...) {
        errors[i] = std::current_exception();
        next = paths.size();
      }
    }
  };
  std::vector<std::future<void>> helpers(thread_count(paths) - 1);
  for (std::future<void>& helper : helpers) helper = std::async(take_turns);
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace gpuwork
