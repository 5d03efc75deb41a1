#include "profiler/capture/activity.hpp"

#include <climits>
#include <cstdlib>
#include <memory>

#include "profiler/base/cuda_text.hpp"
#include "reports/journal/loss.hpp"
#include "reports/model/machine.hpp"

namespace gpuwork::capture {
namespace {

using Freed = std::unique_ptr<void, decltype([](void* memory) { std::free(memory); })>;

template <class Typed>
const Typed& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Typed&>(record);
}

std::int64_t wide(std::uint64_t value) { return static_cast<std::int64_t>(value); }

bool are_times(std::uint64_t start, std::uint64_t end) {
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 62;
  return start != 0 && start <= end && end < kLatest;
}

journal::Text text_of(const char* name) { return {name != nullptr ? name : "unknown"}; }

journal::Place place_of(const auto& record, bool in_graph) {
  const bool ended = record.end != 0;
  return {{ended ? wide(record.start) : 0},
          ended ? wide(record.end - record.start) : kNone,
          record.deviceId,
          record.contextId,
          record.streamId,
          {record.correlationId},
          in_graph};
}

MemoryKind memory_kind(unsigned kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
      return MemoryKind::pageable;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
      return MemoryKind::pinned;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
      return MemoryKind::device;
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
      return MemoryKind::array;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
      return MemoryKind::managed;
    default:
      return MemoryKind::unknown;
  }
}

/// Arrays are device memory; the memory kinds keep them apart.
CopyKind copy_kind(unsigned kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return CopyKind::HtoD;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return CopyKind::DtoH;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
      return CopyKind::DtoD;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return CopyKind::HtoH;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return CopyKind::PtoP;
    default:
      return CopyKind::unknown;
  }
}

const char* overhead_name(CUpti_ActivityOverheadKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER:
      return "compiler";
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH:
      return "buffer flush";
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION:
      return "instrumentation";
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE:
      return "resource";
    case CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING:
      return "module loading";
    case CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING:
      return "function loading";
    case CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL:
      return "command buffer full";
    case CUPTI_ACTIVITY_OVERHEAD_ACTIVITY_BUFFER_REQUEST:
      return "buffer request";
    case CUPTI_ACTIVITY_OVERHEAD_UVM_ACTIVITY_INIT:
      return "unified memory set-up";
    default:
      return "unknown";
  }
}

// Later versions of the kernel record only add fields.
journal::Kernel record_of(const CUpti_ActivityKernel9& kernel) {
  return {place_of(kernel, kernel.graphId != 0),
          text_of(kernel.name),
          {kernel.gridX, kernel.gridY, kernel.gridZ},
          {kernel.blockX, kernel.blockY, kernel.blockZ},
          kernel.registersPerThread,
          std::int64_t{kernel.staticSharedMemory} + kernel.dynamicSharedMemory,
          kernel.localMemoryPerThread};
}

journal::Copy copy_of(const auto& copy) {
  return {place_of(copy, copy.graphId != 0), copy_kind(copy.copyKind), memory_kind(copy.srcKind),
          memory_kind(copy.dstKind), wide(copy.bytes)};
}

journal::Copy record_of(const CUpti_ActivityMemcpy6& copy) {
  journal::Copy record = copy_of(copy);
  record.copies = std::max<std::int64_t>(1, wide(copy.copyCount));
  return record;
}

journal::Copy record_of(const CUpti_ActivityMemcpyPtoP4& copy) {
  journal::Copy record = copy_of(copy);
  record.source_device = copy.srcDeviceId;
  record.destination_device = copy.dstDeviceId;
  return record;
}

journal::Memset record_of(const CUpti_ActivityMemset4& memset) {
  return {place_of(memset, memset.graphId != 0), memory_kind(memset.memoryKind), wide(memset.bytes)};
}

journal::Graph record_of(const CUpti_ActivityGraphTrace2& graph) {
  journal::Place place = place_of(graph, false);
  if (graph.deviceId == INT_MAX) {  // Its first node ran on the host.
    place.device = graph.endDeviceId;
    place.context = graph.endContextId;
  }
  return {place};
}

journal::Graph record_of(const CUpti_ActivityDeviceGraphTrace& graph) {
  // Its stream is a constant such as cudaStreamGraphFireAndForget, in the top byte, which JSON's readers would round.
  const std::uint64_t stream = (graph.streamId >> 56U << 32U) | static_cast<std::uint32_t>(graph.streamId);
  return {{{wide(graph.start)}, wide(graph.end - graph.start), graph.deviceId, graph.contextId, wide(stream)}};
}

journal::Allocation record_of(const CUpti_ActivityMemory4& memory) {
  return {{wide(memory.timestamp)},
          {memory.correlationId},
          memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
          memory_kind(memory.memoryKind),
          wide(memory.address),
          wide(memory.bytes),
          memory.deviceId,
          memory.contextId};
}

}  // namespace

ActivityDecoder::ActivityDecoder(const Cupti& cupti, journal::Sink& sink, const journal::CaptureSettings& settings)
    : cupti_(cupti),
      sink_(sink),
      runtime_api_(cupti, CUPTI_CB_DOMAIN_RUNTIME_API),
      driver_api_(cupti, CUPTI_CB_DOMAIN_DRIVER_API),
      keeps_queries_(settings.api == "all"),
      has_windows_(settings.windowed() && settings.api != "none"),
      keeps_unfinished_(settings.stuck_ns > 0) {
  if (settings.graphs == "sample") mixed_graphs_.emplace();
}

void ActivityDecoder::decode(std::span<std::uint8_t> buffer) {
  if (buffer.empty()) return;
  CUpti_Activity* record = nullptr;
  CUptiResult result = CUPTI_SUCCESS;
  while ((result = cupti_.ActivityGetNextRecord(buffer.data(), buffer.size(), &record)) == CUPTI_SUCCESS) {
    decode_record(*record);
  }
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) sink_.write(journal::Loss{{loss::kUnreadableBuffers}});
}

void ActivityDecoder::add_node(const auto& work) {
  if (mixed_graphs_ && work.graphId != 0) mixed_graphs_->add(work.graphId, false, sink_);
  if (work.graphNodeId == 0 || !stack_of_node_) return;
  if (const std::int64_t stack = stack_of_node_(work.graphNodeId))
    sink_.write(journal::NodeStack{place_of(work, true).start, {work.correlationId}, stack});
}

bool ActivityDecoder::keeps_work(const auto& work) {
  return (keeps_unfinished_ && work.end == 0) || has_valid_times(work.start, work.end, work.correlationId);
}

void ActivityDecoder::decode_record(const CUpti_Activity& record) {
  const auto add_timed = [this](const auto& typed) {
    if (!keeps_work(typed)) return;
    sink_.write(record_of(typed));
    if constexpr (requires { typed.graphNodeId; }) add_node(typed);
  };
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return add_kernel(as<CUpti_ActivityKernel9>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return add_timed(as<CUpti_ActivityMemcpy6>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return add_timed(as<CUpti_ActivityMemcpyPtoP4>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return add_timed(as<CUpti_ActivityMemset4>(record));
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE:
      if (mixed_graphs_) mixed_graphs_->add(as<CUpti_ActivityGraphTrace2>(record).graphId, true, sink_);
      return add_timed(as<CUpti_ActivityGraphTrace2>(record));
    case CUPTI_ACTIVITY_KIND_DEVICE_GRAPH_TRACE:
      if (const auto& graph = as<CUpti_ActivityDeviceGraphTrace>(record); has_valid_times(graph.start, graph.end)) {
        sink_.write(record_of(graph));
      }
      return;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
      return add_call(as<CUpti_ActivityAPI>(record));
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return add_migration(as<CUpti_ActivityUnifiedMemoryCounter3>(record));
    case CUPTI_ACTIVITY_KIND_MEMORY2:
      if (const auto& memory = as<CUpti_ActivityMemory4>(record); has_valid_times(memory.timestamp, memory.timestamp)) {
        sink_.write(record_of(memory));
      }
      return;
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
      return add_overhead(as<CUpti_ActivityOverhead3>(record));
    case CUPTI_ACTIVITY_KIND_CONTEXT:
      if (const auto& context = as<CUpti_ActivityContext3>(record);
          context.isGreenContext != 0 && context.numMultiprocessors > 0) {
        sink_.write(journal::GreenContext{context.contextId, context.numMultiprocessors});
      }
      return;
    case CUPTI_ACTIVITY_KIND_DEVICE:
      return add_device(as<CUpti_ActivityDevice5>(record));
    default:
      return;
  }
}

bool ActivityDecoder::has_valid_times(std::uint64_t start, std::uint64_t end, std::uint32_t launch) {
  if (are_times(start, end)) return true;
  const journal::Text cause{end == 0 ? loss::kUnfinishedRecords : loss::kInvalidTimes};
  sink_.write(has_windows_ && launch != 0 ? journal::Record(journal::UntimedWork{{launch}, cause})
                                          : journal::Loss{cause});
  return false;
}

void ActivityDecoder::add_kernel(const CUpti_ActivityKernel9& kernel) {
  if (!keeps_work(kernel)) return;
  const journal::Kernel record = record_of(kernel);
  if (std::uint64_t{kernel.clusterX} * kernel.clusterY * kernel.clusterZ > 1) {
    sink_.write(journal::ClusteredKernel{record, {kernel.clusterX, kernel.clusterY, kernel.clusterZ}});
  } else {
    sink_.write(record);
  }
  add_node(kernel);
  device_launches_.add_kernel(record.name.view, sink_);
}

void ActivityDecoder::add_call(const CUpti_ActivityAPI& call) {
  // A call that was under way at a window's edge lacks one of its times.
  if (has_windows_ ? !are_times(call.start, call.end) : !has_valid_times(call.start, call.end)) return;
  const bool runtime = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME;
  std::string_view name = (runtime ? runtime_api_ : driver_api_).name(call.cbid);
  std::string numeric;
  if (name.empty()) name = numeric = (runtime ? "runtime call " : "driver call ") + std::to_string(call.cbid);
  const journal::Call record{
      {wide(call.start)}, wide(call.end - call.start), {call.correlationId}, {name}, call.threadId, call.returnValue};
  const bool is_query = is_query_call(name);
  is_query ? polls_.add_query(record, sink_) : polls_.add_other_call(record.thread);
  if (!is_query || keeps_queries_) sink_.write(record);
}

void ActivityDecoder::add_migration(const CUpti_ActivityUnifiedMemoryCounter3& counter) {
  journal::Copy copy{.place = {{wide(counter.start)}, wide(counter.end - counter.start), counter.srcId, 0, kNone},
                     .source = MemoryKind::managed,
                     .destination = MemoryKind::managed,
                     .bytes = wide(counter.value)};
  switch (counter.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      copy.kind = CopyKind::UVM_HtoD;
      copy.place.device = counter.dstId;
      break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      copy.kind = CopyKind::UVM_DtoH;
      break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
      copy.kind = CopyKind::UVM_DtoD;
      copy.source_device = counter.srcId;
      copy.destination_device = counter.dstId;
      break;
    default:
      return;
  }
  if (has_valid_times(counter.start, counter.end)) sink_.write(copy);
}

void ActivityDecoder::add_overhead(const CUpti_ActivityOverhead3& overhead) {
  const Freed data(overhead.overheadData);
  // The last flush reports itself, unfinished. That loses none of the program's work.
  if (overhead.start == 0 || overhead.end < overhead.start) return;
  const bool of_thread = overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD;
  sink_.write(journal::Overhead{{wide(overhead.start)},
                                wide(overhead.end - overhead.start),
                                {overhead_name(overhead.overheadKind)},
                                of_thread ? std::int64_t{overhead.objectId.pt.threadId} : kNone});
}

void ActivityDecoder::add_device(const CUpti_ActivityDevice5& device) {
  const Freed name(const_cast<char*>(device.name));
  ++device_records_;
  const std::uint64_t bit = device.id < 64 ? std::uint64_t{1} << device.id : 0;
  if (device.isCudaVisible == 0 || (described_devices_.fetch_or(bit) & bit) != 0) return;
  const std::string uuid = device.isMigEnabled != 0 ? uuid_text("MIG", device.migUuid) : uuid_text("GPU", device.uuid);
  const std::string capability =
      std::to_string(device.computeCapabilityMajor) + "." + std::to_string(device.computeCapabilityMinor);
  sink_.write(journal::Gpu{device.id, text_of(device.name), {uuid}, {capability}});
  const auto add = [&](const char* key, std::uint64_t value) {
    if (value != 0) sink_.write(journal::GpuAttribute{device.id, {key}, wide(value)});
  };
  add(attribute::kSmCount, device.numMultiprocessors);
  add(attribute::kSmClockKhz, device.coreClockRate);
  add(attribute::kMemoryBytes, device.globalMemorySize);
  add(attribute::kMemoryBytesPerSecond, device.globalMemoryBandwidth * 1000);
  add(attribute::kL2Bytes, device.l2CacheSize);
  add(attribute::kMaxThreadsPerSm, std::uint64_t{device.maxWarpsPerMultiprocessor} * device.numThreadsPerWarp);
  add(attribute::kMaxBlocksPerSm, device.maxBlocksPerMultiprocessor);
  add(attribute::kRegistersPerSm, device.maxRegistersPerMultiprocessor);
  add(attribute::kSharedBytesPerSm, device.maxSharedMemoryPerMultiprocessor);
}

}  // namespace gpuwork::capture
