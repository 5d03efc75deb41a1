#include "profiler/capture/waits.hpp"

namespace gpuwork::capture {

StreamIds identify_stream(const Cupti& cupti, const CUpti_CallbackData& call, CUstream stream, bool per_thread) {
  std::uint32_t id = 0;
  const std::uint8_t flag = per_thread ? 1 : 0;
  if (cupti.GetStreamIdEx(call.context, stream, flag, &id) == CUPTI_SUCCESS) return {call.contextUid, id};
  if (cupti.GetStreamIdEx(nullptr, stream, flag, &id) == CUPTI_SUCCESS) return {0, id};
  return {};
}

bool is_wait_or_event_call(std::string_view name) {
  return name == "cuCtxSynchronize" || name == "cuStreamSynchronize" || name == "cuEventSynchronize" ||
         name == "cuStreamWaitEvent" || name == "cuEventRecord" || name == "cuEventRecordWithFlags" ||
         name == "cuCtxRecordEvent" || name == "cuGreenCtxRecordEvent";
}

journal::Record describe_wait(const Cupti& cupti, const ApiNames& driver_api, CUpti_CallbackId id,
                              const CUpti_CallbackData& call) {
  const std::string_view name = driver_api.name(id);
  const journal::Correlation correlation{call.correlationId};
  const auto ids_of = [&](CUstream stream) {
    return identify_stream(cupti, call, stream, driver_api.per_thread_stream(id));
  };
  const auto key_of = [](CUevent event) { return reinterpret_cast<std::intptr_t>(event); };

  if (name == "cuStreamSynchronize") {
    const StreamIds ids = ids_of(arguments_of<cuStreamSynchronize_params>(call).hStream);
    return journal::Wait{correlation, WaitKind::host_on_stream, ids.context, ids.stream};
  }
  if (name == "cuEventSynchronize") {
    return journal::Wait{correlation, WaitKind::host_on_event, 0, kNone,
                         key_of(arguments_of<cuEventSynchronize_params>(call).hEvent)};
  }
  if (name == "cuStreamWaitEvent") {
    const auto& arguments = arguments_of<cuStreamWaitEvent_params>(call);
    const StreamIds ids = ids_of(arguments.hStream);
    return journal::Wait{correlation, WaitKind::stream_on_event, ids.context, ids.stream, key_of(arguments.hEvent)};
  }
  if (name.starts_with("cuEventRecord")) {
    const auto& arguments = arguments_of<cuEventRecord_params>(call);
    const StreamIds ids = ids_of(arguments.hStream);
    return journal::EventRecord{correlation, ids.context, ids.stream, key_of(arguments.hEvent)};
  }
  if (name == "cuCtxRecordEvent") {
    return journal::EventRecord{correlation, 0, kNone, key_of(arguments_of<cuCtxRecordEvent_params>(call).hEvent)};
  }
  if (name == "cuGreenCtxRecordEvent") {
    return journal::EventRecord{correlation, 0, kNone, key_of(arguments_of<cuGreenCtxRecordEvent_params>(call).hEvent)};
  }
  return journal::Wait{correlation, WaitKind::host_on_device, call.contextUid};
}

}  // namespace gpuwork::capture
