#include "reports/present/line_change_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/present/line_words.hpp"

namespace gpuwork {
namespace {

std::string mean_count_text(double count) {
  constexpr double kWhole = 0.005;
  return count >= 1 - kWhole && std::abs(count - std::round(count)) < kWhole ? format_count(std::llround(count))
                                                                             : format_number(count);
}

std::string growth_text(const LineChange& change) {
  std::vector<std::string> parts;
  const auto add = [&](bool grew, const char* label, double LineFigures::*figure, const auto& format) {
    if (!grew) return;
    parts.push_back(fmt::format("{} {} -> {}", label, change.base.*figure == 0 ? "none" : format(change.base.*figure),
                                format(change.changed.*figure)));
  };
  const auto time_text = [](double ns) { return format_duration(ns); };
  add(change.more_operations, "operations", &LineFigures::operation_count, mean_count_text);
  add(change.more_waits, "waits", &LineFigures::wait_count, mean_count_text);
  add(change.more_gpu_time, "GPU time", &LineFigures::gpu_ns, time_text);
  add(change.more_idle_time, "GPU idle", &LineFigures::idle_ns, time_text);
  return join(parts, "; ");
}

std::string other_places_text(const LineChange& change, const LineWords& base_words) {
  if (!change.alike.empty()) {
    return fmt::format(" (or line {}, with the same work)",
                       join(transformed(change.alike, [](std::int64_t line) { return std::to_string(line); }), " or "));
  }
  const std::optional<CodeLine>& before = change.base_where;
  const bool stayed = !before || (before->line == change.where.line && before->function == change.where.function &&
                                  last_path_part(before->file) == last_path_part(change.where.file));
  return stayed ? "" : fmt::format(" (was {})", base_words.name(*before));
}

}  // namespace

std::vector<std::string> line_change_sentences(const LineChanges& changes, const Run& base, const Run& changed) {
  const LineWords base_words(base.timeline), words(changed.timeline);
  return transformed(changes.lines, [&](const LineChange& change) {
    const bool is_idle = !change.more_work();
    // Without samples, the host may have been anywhere since its last call.
    const char* at = !change.where.is_exact()                               ? ""
                     : is_idle && changed.timeline.host_samples.size() == 0 ? "at or before "
                                                                            : "at ";
    return fmt::format("{} {}{}{}, {}: {}",
                       is_idle                      ? "More idle time"
                       : change.base.is_only_idle() ? "New work"
                                                    : "More work",
                       at, words.label(change.where), other_places_text(change, base_words),
                       changes.per_step ? "per step" : "in all", growth_text(change));
  });
}

}  // namespace gpuwork
