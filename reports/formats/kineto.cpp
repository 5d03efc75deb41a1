#include "reports/formats/kineto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "reports/formats/kineto_collectives.hpp"
#include "reports/formats/kineto_event.hpp"
#include "reports/formats/kineto_stacks.hpp"
#include "reports/formats/kineto_strings.hpp"
#include "reports/formats/trace_builder.hpp"
#include "reports/formats/tracer_log.hpp"
#include "reports/model/check.hpp"
#include "reports/model/intervals.hpp"

namespace gpuwork {
namespace {

constexpr auto kKinetoAttributes = std::to_array<std::pair<std::string_view, const char*>>({
    {"numSms", attribute::kSmCount},
    {"multiProcessorCount", attribute::kSmCount},
    {"totalGlobalMem", attribute::kMemoryBytes},
    {"maxThreadsPerMultiprocessor", attribute::kMaxThreadsPerSm},
    {"maxThreadsPerMultiProcessor", attribute::kMaxThreadsPerSm},
    {"regsPerMultiprocessor", attribute::kRegistersPerSm},
    {"sharedMemPerMultiprocessor", attribute::kSharedBytesPerSm},
});

MemoryKind kineto_memory(std::string_view text) {
  if (text.starts_with("Pageable")) return MemoryKind::pageable;
  if (text.starts_with("Pinned")) return MemoryKind::pinned;
  if (text.starts_with("Device")) return MemoryKind::device;
  if (text.starts_with("Array")) return MemoryKind::array;
  if (text.starts_with("Managed")) return MemoryKind::managed;
  return MemoryKind::unknown;
}

std::string_view kineto_text_after(std::string_view text, std::string_view mark) {
  const std::size_t found = text.find(mark);
  return found == std::string_view::npos ? std::string_view() : text.substr(found + mark.size());
}

/// From "Memcpy HtoD (Pageable -> Device)". An array is device memory.
Work kineto_copy(std::string_view name) {
  std::string kind(kineto_text_after(name, "Memcpy ").substr(0, 4));
  std::replace(kind.begin(), kind.end(), 'A', 'D');
  return copy_work(enum_named<CopyKind>(kind).value_or(CopyKind::unknown), kineto_memory(kineto_text_after(name, "(")),
                   kineto_memory(kineto_text_after(name, "-> ")));
}

/// It has Kineto's category for kernels and not for the rest, so it would read as a run without copies and calls.
void refuse_own_export(const JsonToken& member) {
  if (member.key != "exporter" || !member.text.starts_with("gpuwork ")) return;
  throw JsonFault("this is gpuwork's export for Perfetto, which cannot be read back; use the report that it came from");
}

struct KinetoDevice {
  Device device;
  std::optional<std::int64_t> major, minor;
};

void read_kineto_device_member(KinetoDevice& listed, const JsonToken& member) {
  auto& [device, major, minor] = listed;
  const std::string_view key = member.key;
  const auto number = kineto_number(member);
  if (key == "id") device.id = number.value_or(0);
  if (key == "name" && member.type == JsonType::string) device.name = member.text;
  if (key == "computeMajor" || key == "major") major = number;
  if (key == "computeMinor" || key == "minor") minor = number;
  if (major && minor) device.compute_capability = fmt::format("{}.{}", *major, *minor);
  for (const auto& [word, attribute] : kKinetoAttributes) {
    if (word == key && number) device.attributes[attribute] = *number;
  }
}

class KinetoTrace {
 public:
  Run read(const JsonInput& input) {
    trace_.process(0);
    const auto check_origin = [this] {
      if (!foreign_events_ || kineto_events_) return;
      throw JsonFault("this is a Chrome trace, but none of its events has a category that PyTorch's profiler writes");
    };
    stream_json(input, std::bind_front(&KinetoTrace::read_trace_member, this), check_origin);
    return finish();
  }

 private:
  static constexpr Index kProcess = 0;

  Process& process() { return trace_.run().processes[kProcess]; }

  void read_trace_member(const JsonToken& member) {
    const std::string_view key = member.key;
    const JsonType type = member.type;
    if (key == "traceEvents") member.elements([this](const JsonToken& event) { read_event(event); });
    if (key == "baseTimeNanoseconds" && type != JsonType::null) {
      base_ns_ = type == JsonType::number ? member.integer() : kineto_number(member).value_or(0);
      if (base_ns_ < 0 || base_ns_ > kLatestTraceNs) throw JsonFault("this is not a time since 1970");
    }
    if (key == "otherData" && type == JsonType::object) member.members(refuse_own_export);
    if (key == "host_name" && type == JsonType::string) process().host = member.text;
    if (key == "distributedInfo" && type == JsonType::object) {
      member.members([this](const JsonToken& fact) { read_job_member(fact); });
    }
    if ((key == "deviceProperties" || key == "computeProperties") && type == JsonType::array) {
      member.elements([this](const JsonToken& device) {
        device.members(std::bind_front(read_kineto_device_member, std::ref(listed_devices_.emplace_back())));
      });
    }
    if ((key == "INFO" || key == "WARNING" || key == "ERROR") && type == JsonType::array) {
      member.elements([this](const JsonToken& line) { note_tracer_message(trace_.run(), "Kineto", line.text); });
    }
    const auto version = kineto_number(member);
    if (key == "cupti_version" && version) process().versions["cupti"] = std::to_string(*version);
    if (key == "cuda_driver_version" && version) {
      process().versions["cuda_driver"] = fmt::format("{}.{}", *version / 1000, *version % 1000 / 10);
    }
  }

  void read_job_member(const JsonToken& member) {
    if (member.key == "rank") process().rank = kineto_number(member);
    if (member.key == "world_size") trace_.run().world_size = kineto_number(member);
    if (member.key == "nccl_version" && member.type == JsonType::string) process().versions["nccl"] = member.text;
  }

  void read_event(const JsonToken& token) {
    event_.name.clear();
    event_ = {.name = std::move(event_.name)};  // The name's memory is used again.
    token.members([this](const JsonToken& member) { read_kineto_event_member(member, event_); },
                  [this] { event_.phase == 'X' ? add_event(event_) : note_name(event_); });
  }

  void note_name(const KinetoEvent& event) {
    if (event.phase != 'M' || !event.pid) return;
    if (event.name == "process_name") programs_[*event.pid] = event.arguments.name;
    if (event.name == "thread_name" && event.tid) thread_names_[{*event.pid, *event.tid}] = event.arguments.name;
  }

  void add_event(const KinetoEvent& event) {
    (event.category == KinetoCategory::unknown ? foreign_events_ : kineto_events_) = true;
    if (event.category == KinetoCategory::unknown || event.category == KinetoCategory::ignored) return;
    if (event.category == KinetoCategory::span) return collectives_.note_span(event);
    if (!event.start_ns || !event.duration_ns) throw JsonFault("the event has no 'ts' or no 'dur'");
    const Ns start = *event.start_ns;
    const Ns duration = *event.duration_ns;
    check_times(start, duration);
    if (event.category == KinetoCategory::torch_operator) collectives_.add_call(event);
    const KinetoArguments& arguments = event.arguments;
    switch (event.category) {
      case KinetoCategory::kernel:
      case KinetoCategory::copy:
      case KinetoCategory::memset:
        return add_operation(event, {.start_ns = start, .duration_ns = duration});
      case KinetoCategory::call:
        return trace_.add_call(event.name,
                               {.start_ns = start, .duration_ns = duration, .thread = thread(event), .result = kNone},
                               arguments.correlation.value_or(0));
      case KinetoCategory::sync:
        return trace_.add_wait({.call = {kProcess, arguments.correlation.value_or(0)},
                                .context = arguments.context.value_or(0),
                                .stream = arguments.stream.value_or(kNone),
                                .event_stream = arguments.event_stream.value_or(kNone),
                                .event_correlation = arguments.event_correlation.value_or(0)});
      case KinetoCategory::overhead:
        return trace_.add_overhead(event.name, {.start_ns = start, .duration_ns = duration});
      default:
        return add_range(event, {.start_ns = start, .duration_ns = duration, .thread = thread(event)});
    }
  }

  /// Here the event can still be named. A start of 0 stands for a time that CUPTI could not take.
  void check_times(Ns start, Ns duration) {
    if (start == 0) return;
    if (duration > kMaxTimeNs) throw JsonFault("the event lasts over 104 days");
    starts_ = {std::min(starts_.start, start), std::max(starts_.end, start)};
    if (starts_.length() > kMaxTimeNs) throw JsonFault("the event is over 104 days apart from an earlier one");
  }

  Index thread(const KinetoEvent& event) {
    if (process().pid == 0) process().pid = event.pid.value_or(0);
    return trace_.thread(kProcess, event.tid.value_or(0));
  }

  Index device(std::optional<std::int64_t> id) { return id ? trace_.device(*id, *id) : kNone; }

  void add_range(const KinetoEvent& event, Ranges::Row row) {
    // A step owns the backward pass too, which autograd launches from a thread of its own.
    if (event.name.starts_with("ProfilerStep#")) {
      row.scope = RangeScope::process;
    } else if (event.category != KinetoCategory::annotation) {
      row.domain = trace_.name(event.category == KinetoCategory::python ? kPythonDomain : kOperatorDomain);
    }
    trace_.add_range(event.name, row);
  }

  void add_operation(const KinetoEvent& event, Operations::Row row) {
    const KinetoArguments& arguments = event.arguments;
    row.stream = trace_.stream({.process = kProcess,
                                .device = device(arguments.device.value_or(event.pid.value_or(0))),
                                .context = arguments.context.value_or(0),
                                .id = arguments.stream.value_or(event.tid.value_or(0))});
    Work work;
    if (event.category == KinetoCategory::kernel) {
      work.name = event.name;
      collectives_.add_kernel(event, row.stream);
      if (arguments.grid && arguments.block) {
        work.shape = LaunchShape{*arguments.grid, *arguments.block, arguments.registers, arguments.shared_bytes};
      }
    } else {
      work = event.category == KinetoCategory::copy ? kineto_copy(event.name)
                                                    : memset_work(kineto_memory(kineto_text_after(event.name, "(")));
      work.source_device = device(arguments.from_device);
      work.destination_device = device(arguments.to_device);
      row.bytes = std::max<std::int64_t>(arguments.bytes.value_or(kNone), kNone);
    }
    trace_.add_operation(work, row, arguments.correlation.value_or(0));
  }

  /// ROCm's records count the CPUs among the devices and the list does not, so an id may not be listed. Its model is
  /// still known if the list has only one.
  void describe_devices(std::vector<Device>& used) const {
    std::map<std::int64_t, Device> by_id;
    std::map<std::string, Device> by_model;
    for (const KinetoDevice& listed : listed_devices_)
      by_id[listed.device.id] = by_model[listed.device.name] = listed.device;
    for (Device& device : used) {
      const std::int64_t id = device.id;
      device = value_at(by_id, id).value_or(by_model.size() == 1 ? by_model.begin()->second : device);
      device.id = id;
    }
  }

  Run finish() {
    Run& run = trace_.run();
    run.source = "kineto";
    run.start_unix_ns = base_ns_;
    const Process& self = process();
    process().program = programs_[self.pid];
    if (!self.host.empty()) run.hosts.push_back({.name = self.host});
    describe_devices(run.devices);
    for (Device& device : run.devices) device.host = self.host;
    for (Thread& thread : run.timeline.threads) thread.name = thread_names_[{self.pid, thread.id}];
    collectives_.add_rows();
    Run finished = trace_.finish(TraceBuilder::Origin::first_record);
    collectives_.add_trace_end(finished, finished.start_unix_ns.value_or(0) - base_ns_);
    add_kineto_stacks(finished.timeline);
    return finished;
  }

  KinetoEvent event_;
  TraceBuilder trace_;
  KinetoCollectives collectives_{trace_};
  Ns base_ns_ = 0;
  Interval starts_{kLatestTraceNs, -kLatestTraceNs};
  bool kineto_events_ = false, foreign_events_ = false;
  std::vector<KinetoDevice> listed_devices_;
  std::map<std::int64_t, std::string> programs_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> thread_names_;
};

}  // namespace

Run read_kineto(InputFile& input) {
  try {
    return KinetoTrace().read(input);
  } catch (const JsonSyntaxError&) {
    Run run = KinetoTrace().read(with_escaped_strings(input));
    run.warnings.emplace_back(
        "The trace is not valid JSON, because Kineto left strings unescaped. They were read as they stand.");
    return run;
  }
}

}  // namespace gpuwork
