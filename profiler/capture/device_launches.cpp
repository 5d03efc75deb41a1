#include "profiler/capture/device_launches.hpp"

#include <set>

#include "profiler/capture/cubin.hpp"
#include "reports/journal/demangle.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::capture {
namespace {

struct Launcher {
  std::string_view callee;
  const char* warning;
};
constexpr std::array kLaunchers{
    Launcher{"LaunchDevice", " can launch others from the GPU. CUPTI does not trace those, so they are missing."},
    Launcher{"cudaGraphLaunch",
             " can launch graphs from the GPU, and those are missing; --graphs graph records them."}};

/// Positions in the table of symbols. Negative callees divide the section into lists, of which the first has the calls.
struct CallEdge {
  std::int32_t caller, callee;
};

}  // namespace

std::vector<std::string> launching_functions(std::string_view cubin, std::string_view callee) {
  const Cubin file(cubin);
  const std::string_view graph = file.content(file.section_named(".nv.callgraph"));
  const auto name = [&](std::int32_t symbol) { return file.name_of(file.symbol(symbol)); };

  std::multimap<std::int32_t, std::int32_t> callers;
  std::vector<std::int32_t> open;
  for (std::uint64_t i = 1;; ++i) {
    const auto edge = entry_at<CallEdge>(graph, i);
    if (edge.callee <= 0) break;
    callers.emplace(edge.callee, edge.caller);
    const std::string_view called = name(edge.callee);
    if (!called.starts_with("_Z") && called.find(callee) != std::string_view::npos) open.push_back(edge.callee);
  }
  std::set<std::string> names;
  while (!open.empty()) {
    const std::int32_t called = open.back();
    open.pop_back();
    while (const auto edge = callers.extract(called)) {
      names.emplace(name(edge.mapped()));
      open.push_back(edge.mapped());
    }
  }
  return {names.begin(), names.end()};
}

void DeviceLaunches::add_module(std::string_view cubin) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [callee, warning] : kLaunchers) {
    for (std::string& name : launching_functions(cubin, callee)) not_yet_run_.emplace(std::move(name), warning);
  }
  any_ = !not_yet_run_.empty();
}

void DeviceLaunches::add_kernel(std::string_view mangled_name, journal::Sink& sink) {
  if (!any_) return;
  const std::scoped_lock lock(mutex_);
  const auto found = not_yet_run_.find(mangled_name);
  if (found == not_yet_run_.end()) return;
  sink.write(journal::Loss{{loss::kDeviceLaunches}});
  sink.write(journal::Warning{{"The kernel " + journal::demangled(mangled_name) + found->second}});
  not_yet_run_.erase(found);
}

}  // namespace gpuwork::capture
