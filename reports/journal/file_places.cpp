#include "reports/journal/file_places.hpp"

#include <algorithm>
#include <climits>

#include "reports/base/error.hpp"
#include "reports/journal/fragments.hpp"

namespace gpuwork::journal {
namespace {

/// Threads that never touched CUDA are listed only if they did this much.
constexpr Ns kLeastCpuNs = 10'000'000;

}  // namespace

void FilePlaces::add(const GreenContext& context) {
  if (!GreenContext::is_size(context.multiprocessors)) throw InputError("a green context's size is out of range");
  green_contexts_[context.id] = context.multiprocessors;
}

void FilePlaces::add(const Gpu& gpu) {
  Device& described = gpus_[gpu.id];
  described.name = gpu.name.view;
  described.uuid = gpu.uuid.view;
  described.compute_capability = gpu.compute_capability.view;
}

void FilePlaces::add(Index process, const ThreadState& state) {
  if (state.cpu_ns < kLeastCpuNs && !threads_.contains(state.id)) {
    quiet_threads_[state.id] = {.name = std::string(state.name.view), .cpu_ns = state.cpu_ns};
    return;
  }
  Thread& described = run_.timeline.threads[thread(process, state.id)];
  described.name = state.name.view;
  described.cpu_ns = state.cpu_ns;
}

Index FilePlaces::thread(Index process, std::int64_t id) {
  const auto [known, added] = threads_.try_emplace(id, static_cast<Index>(run_.timeline.threads.size()));
  if (added) {
    const Thread& seen = quiet_threads_[id];
    run_.timeline.threads.push_back({process, id, seen.name, seen.cpu_ns});
  }
  return known->second;
}

Index FilePlaces::stream(Index process, std::int64_t gpu, std::int64_t context, std::int64_t id) {
  const auto [known, added] =
      streams_.try_emplace({gpu, context, id}, static_cast<Index>(run_.timeline.streams.size()));
  if (added) run_.timeline.streams.push_back({process, kNone, context, id});
  return known->second;
}

Index FilePlaces::stream_named_by_call(Index process, std::int64_t context, std::int64_t id) {
  if (id == kNone) return kNone;
  const auto gpu = context_devices_.find(context);
  if (gpu != context_devices_.end()) {
    // Calls place a green context's stream in the parent context, but its work is in the green one.
    for (const auto& [green, size] : green_contexts_) {
      const auto found = streams_.find({gpu->second, green, id});
      if (found != streams_.end() && !streams_.contains({gpu->second, context, id})) return found->second;
    }
    return stream(process, gpu->second, context, id);
  }
  const auto has_id = [&](const auto& known) { return std::get<2>(known.first) == id; };
  if (std::count_if(streams_.begin(), streams_.end(), has_id) != 1) return kNone;
  return std::find_if(streams_.begin(), streams_.end(), has_id)->second;
}

Index FilePlaces::device(Index process, std::int64_t id) {
  const auto [known, added] = devices_.try_emplace(id);
  if (added) {
    Device& described = gpus_[id];
    described.id = id;
    described.host = run_.processes[process].host;
    known->second = add_device(run_, described);
  }
  return known->second;
}

Place FilePlaces::on_a_gpu(Place place) const {
  if (place.device != INT_MAX) return place;
  if (!context_devices_.empty()) std::tie(place.context, place.device) = *context_devices_.begin();
  for (const auto& [known, index] : streams_) {
    if (std::get<2>(known) == place.stream) std::tie(place.device, place.context, std::ignore) = known;
  }
  return place;
}

void FilePlaces::finish(Index process) {
  for (const auto& [place, index] : streams_) {
    Stream& described = run_.timeline.streams[index];
    described.device = device(process, std::get<0>(place));
    const auto green = green_contexts_.find(described.context);
    if (green != green_contexts_.end()) described.multiprocessors = green->second;
  }
}

}  // namespace gpuwork::journal
