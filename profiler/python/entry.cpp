// The library's one entry point. Nothing may be thrown across it.
#include <map>
#include <nlohmann/json.hpp>

#include "profiler/python/operations.hpp"
#include "reports/base/error.hpp"

namespace gpuwork::python {
namespace {

Json reply_to(std::string_view operation, const Json& request, Callback call) {
  if (operation == "measure") return measure(request, call);
  if (operation == "referee") return referee(request, call);
  const std::map<std::string_view, Json (*)(const Json&)> plain{
      {"plan_row", plan_row},           {"fail_row", fail_row}, {"begin_recording", begin_recording},
      {"end_recording", end_recording}, {"describe", describe}, {"save", save}};
  return plain.at(operation)(request);
}

Json reply_or_error(const char* operation, const char* request, Callback call) {
  try {
    return reply_to(operation, Json::parse(request), call);
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    return {{"error", error.what()}, {"exit_code", known != nullptr ? known->exit_code() : kExitFailed}};
  }
}

}  // namespace
}  // namespace gpuwork::python

/// The request and the reply are JSON objects. The reply lasts until the thread's next call, and is null only if
/// memory ran out. That of a failure has `error` and `exit_code`.
extern "C" [[gnu::visibility("default")]] const char* gpuwork_python_v1(const char* operation, const char* request,
                                                                        int (*call)(int)) noexcept {
  using namespace gpuwork;
  thread_local std::string reply;
  try {
    reply = python::reply_or_error(operation, request, python::Callback(call))
                .dump(-1, ' ', false, Json::error_handler_t::replace);
    return reply.c_str();
  } catch (...) {
    return nullptr;
  }
}
