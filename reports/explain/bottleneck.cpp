#include "reports/explain/bottleneck.hpp"

#include <fmt/core.h>

#include "reports/base/number_text.hpp"

namespace gpuwork {
namespace {

Limiter limit_behind(IdleCause cause) {
  switch (cause) {
    case IdleCause::staging:
    case IdleCause::copy_call:
      return Limiter::transfer;
    case IdleCause::launch:
    case IdleCause::between_launches:
      return Limiter::launches;
    default:
      return Limiter::waiting;
  }
}

std::string_view chief_wait(const IdleTimes& idle) {
  IdleTimes waits;
  for (std::size_t i = 0; i < idle.ns.size(); ++i) {
    if (limit_behind(static_cast<IdleCause>(i)) == Limiter::waiting) waits.ns[i] = idle.ns[i];
  }
  switch (waits.largest()) {
    case IdleCause::host:
      return "chiefly while the host runs code of its own";
    case IdleCause::allocation:
      return "chiefly while the host allocates and frees memory";
    case IdleCause::loading:
      return "chiefly while modules are loaded";
    case IdleCause::synchronization:
      return "chiefly while the host is in a wait";
    case IdleCause::stream_wait:
      return "chiefly while one stream waits for another";
    case IdleCause::tracing:
      return "chiefly for the tracer itself";
    case IdleCause::other_work:
      return "chiefly for other work";
    default:
      return "chiefly for causes that the trace does not show";
  }
}

std::string verdict_text(const Bottleneck& verdict, const TimeAccount& account) {
  const std::string share = fmt::format(
      "{} of {}",
      format_percent(static_cast<double>(verdict.time_ns[verdict.limit]) / static_cast<double>(account.span_ns)),
      verdict.of_steps ? "the steps' time" : "the time");
  switch (verdict.limit) {
    case Limiter::compute:
      return fmt::format("Limited by compute: kernels run for {}.", share);
    case Limiter::transfer:
      return fmt::format("Limited by transfer: copies, with the host's part in them, take {}.", share);
    case Limiter::launches:
      return fmt::format("Limited by launches: the GPU is idle between closely spaced launches for {}.", share);
    case Limiter::communication:
      return fmt::format("Limited by communication: collectives that no computation hides take {}.", share);
    default:
      return fmt::format("Limited by waiting: the GPU waits for {}, {}.", share, chief_wait(account.idle_ns));
  }
}

}  // namespace

std::optional<Bottleneck> judge_limit(const TimeAccount& account, bool of_steps) {
  if (account.span_ns == 0) return std::nullopt;
  Bottleneck verdict{.of_steps = of_steps};
  TimesBy<Limiter>& times = verdict.time_ns;
  const TimeSplit& split = account.split_ns;
  // Time in which a kernel and a copy overlap belongs to whichever of the two also runs longer alone.
  const bool copies_lead = split.transfer > split.compute;
  const Ns kernels = split.compute + (copies_lead ? 0 : split.overlap);
  times[Limiter::communication] = std::min(account.exposed_communication_ns, kernels);
  times[Limiter::compute] = kernels - times[Limiter::communication];
  times[Limiter::transfer] = split.transfer + (copies_lead ? split.overlap : 0);
  for (std::size_t i = 0; i < account.idle_ns.ns.size(); ++i) {
    times[limit_behind(static_cast<IdleCause>(i))] += account.idle_ns.ns[i];
  }
  verdict.limit = times.largest();
  verdict.text = verdict_text(verdict, account);
  return verdict;
}

}  // namespace gpuwork
