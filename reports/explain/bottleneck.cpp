#include "reports/explain/bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"

namespace gpuwork {
namespace {

/// A part below this share goes unnamed, and so does the tracer's.
constexpr double kWorthNaming = 0.05;
/// A part shares the blame from this share on.
constexpr double kLargePart = 0.15;

Limiter limit_behind(IdleCause cause) {
  switch (cause) {
    case IdleCause::staging:
    case IdleCause::copy_call:
    case IdleCause::migration:
      return Limiter::transfer;
    case IdleCause::launch:
    case IdleCause::between_launches:
      return Limiter::launches;
    default:
      return Limiter::waiting;
  }
}

IdleCause chief_wait(const IdleTimes& idle) {
  IdleTimes waits;
  for (std::size_t i = 0; i < idle.ns.size(); ++i) {
    if (limit_behind(static_cast<IdleCause>(i)) == Limiter::waiting) waits.ns[i] = idle.ns[i];
  }
  return waits.largest();
}

bool is_the_hosts(IdleCause wait) {
  return wait != IdleCause::stream_wait && wait != IdleCause::other_work && wait != IdleCause::unknown;
}

std::string_view wait_text(IdleCause wait) {
  switch (wait) {
    case IdleCause::host:
      return "while the host runs code of its own";
    case IdleCause::allocation:
      return "while the host allocates and frees memory";
    case IdleCause::loading:
      return "while modules are loaded";
    case IdleCause::synchronization:
      return "while the host is in a wait";
    case IdleCause::host_function:
      return "while its stream runs host functions";
    case IdleCause::stream_wait:
      return "while one stream waits for another";
    default:
      return "for other work";
  }
}

class VerdictText {
 public:
  VerdictText(const Bottleneck& verdict, const IdleTimes& idle)
      : verdict_(verdict),
        wait_(chief_wait(idle)),
        migrates_(2 * idle[IdleCause::migration] > verdict.time_ns[Limiter::transfer]) {}

  /// One part takes most of the time.
  [[nodiscard]] std::string of_one_part() const {
    const std::string time = of_the_time(share(verdict_.limit));
    switch (verdict_.limit) {
      case Limiter::compute:
        return fmt::format("Limited by kernels: they run for {}.", time);
      case Limiter::transfer:
        return fmt::format("Limited by transfer: {}, with the host's part in them, take {}.", copies(), time);
      case Limiter::launches:
        return fmt::format("Limited by launches: the GPU is idle between closely spaced launches for {}.", time);
      case Limiter::communication:
        return fmt::format("Limited by communication: exchanges between GPUs that no computation hides take {}.", time);
      default:
        if (verdict_.is_unknown) {
          return fmt::format(
              "Limited by something that the trace does not show: no work is seen to run for {}. Work may be missing "
              "from it, or another process may have the GPU.",
              time);
        }
        return fmt::format("Limited by {}: the GPU waits for {}, chiefly {}.",
                           is_the_hosts(wait_) ? "the host" : "waiting", time, wait_text(wait_));
    }
  }

  [[nodiscard]] std::string of_a_busy_gpu(double busy) const {
    std::vector<std::string> names;
    const std::string parts = list({Limiter::compute, Limiter::communication, Limiter::transfer}, &names);
    names.resize(std::min<std::size_t>(names.size(), 2));
    return fmt::format("Limited by {}: the GPU is busy for {} ({}).", join(names, " and "), of_the_time(busy), parts);
  }

  [[nodiscard]] std::string of_a_waiting_gpu() const {
    const bool hosts = verdict_.limit != Limiter::waiting || is_the_hosts(wait_);
    std::vector<std::string> limits{hosts ? "the host" : "waiting"};
    if (share(Limiter::transfer) >= kLargePart) limits.emplace_back("copies");
    if (share(Limiter::communication) >= kLargePart) limits.emplace_back("communication");
    if (limits.size() > 2) limits = {limits[0] + ", " + limits[1], limits[2]};
    return fmt::format("Limited by {}: {} run for only {} ({}).", join(limits, " and "),
                       share(Limiter::communication) >= kWorthNaming ? "kernels that do not communicate" : "kernels",
                       of_the_time(share(Limiter::compute)),
                       list({Limiter::transfer, Limiter::launches, Limiter::waiting, Limiter::communication}));
  }

 private:
  [[nodiscard]] const char* copies() const { return migrates_ ? "page migrations" : "copies"; }
  [[nodiscard]] double share(Limiter part) const {
    return static_cast<double>(verdict_.time_ns[part]) / static_cast<double>(verdict_.time_ns.total());
  }

  [[nodiscard]] std::string of_the_time(double part) const {
    const bool matters =
        static_cast<double>(verdict_.tracer_ns) >= kWorthNaming * static_cast<double>(verdict_.time_ns.total());
    return fmt::format("{} of {}{}", format_percent(part), verdict_.of_steps ? "the steady state" : "the time",
                       matters ? " without the tracer" : "");
  }

  /// "copies 24%, launches 20%"
  std::string list(std::vector<Limiter> parts, std::vector<std::string>* names = nullptr) const {
    std::erase_if(parts, [&](Limiter part) { return share(part) < kWorthNaming; });
    std::ranges::stable_sort(parts, std::greater<>(), [&](Limiter part) { return share(part); });
    std::vector<std::string> items;
    for (const Limiter part : parts) {
      const std::string name(part == Limiter::compute    ? "kernels"
                             : part == Limiter::transfer ? copies()
                                                         : name_of(part));
      items.push_back(name + " " + format_percent(share(part)));
      if (names != nullptr && share(part) >= kLargePart) names->push_back(name);
    }
    return join(items, ", ");
  }

  const Bottleneck& verdict_;
  IdleCause wait_;
  bool migrates_;
};

}  // namespace

std::optional<Bottleneck> judge_limit(const TimeAccount& account, bool of_steps) {
  IdleTimes idle = account.idle_ns;
  Bottleneck verdict{.of_steps = of_steps, .tracer_ns = std::exchange(idle[IdleCause::tracing], 0)};
  if (account.span_ns == verdict.tracer_ns) return std::nullopt;
  TimesBy<Limiter>& times = verdict.time_ns;
  const TimeSplit& split = account.split_ns;
  // Time in which a kernel and a copy overlap belongs to whichever of the two also runs longer alone.
  const bool copies_lead = split.transfer > split.compute;
  const Ns kernels = split.compute + (copies_lead ? 0 : split.overlap);
  times[Limiter::communication] = std::min(account.exposed_communication_ns, kernels);
  times[Limiter::compute] = kernels - times[Limiter::communication];
  times[Limiter::transfer] = split.transfer + (copies_lead ? split.overlap : 0);

  // The GPU is the limit only if it is busy for most of the time, with work that the host does not pace.
  TimesBy<Limiter> gpu_side = times;
  gpu_side[Limiter::transfer] -= std::min(account.host_paced_ns, split.transfer);
  for (std::size_t i = 0; i < idle.ns.size(); ++i) times[limit_behind(static_cast<IdleCause>(i))] += idle.ns[i];
  const bool busy = 2 * gpu_side.total() > times.total();
  TimesBy<Limiter> blamed = times;
  for (const Limiter other :
       busy ? std::array{Limiter::launches, Limiter::waiting} : std::array{Limiter::compute, Limiter::communication}) {
    blamed[other] = 0;
  }
  verdict.limit = blamed.largest();

  const VerdictText text(verdict, idle);
  if (2 * times[verdict.limit] > times.total()) {
    verdict.is_unknown = verdict.limit == Limiter::waiting && chief_wait(idle) == IdleCause::unknown;
    verdict.text = text.of_one_part();
  } else {
    verdict.text = busy ? text.of_a_busy_gpu(static_cast<double>(account.busy_ns) / static_cast<double>(times.total()))
                        : text.of_a_waiting_gpu();
  }
  return verdict;
}

}  // namespace gpuwork
