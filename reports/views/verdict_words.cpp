#include "reports/views/verdict_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/views/text.hpp"

namespace gpuwork {

std::string metric_label(std::string_view metric) {
  if (metric.ends_with("_ns")) metric.remove_suffix(3);
  std::string label(metric);
  std::replace(label.begin(), label.end(), '_', ' ');
  return label;
}

std::string subject_label(const std::string& name, SubjectKind kind) {
  if (kind == SubjectKind::kernel) return "kernel " + short_kernel_name(name);
  return kind == SubjectKind::range ? "range " + name : name;
}

std::string change_text(double ratio) {
  if (ratio >= 3) return "x" + format_number(ratio);
  if (ratio < 0.1) return "/" + format_number(1 / ratio);
  const double percent = 100 * (ratio - 1);
  if (std::abs(percent) < 0.05) return "0.0%";
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0);
}

std::string interval_text(const Judgement& judgement) {
  if (!judgement.interval) return "";
  return change_text(judgement.interval->front()) + " to " + change_text(judgement.interval->back());
}

std::string verdict_text(const Judgement& judgement) {
  constexpr std::int64_t kMostRunsShown = 999;
  std::string text(name_of(judgement.verdict));
  if (judgement.cause == Cause::machine) return text + " (machine)";
  if (judgement.verdict == Verdict::same && judgement.threshold) {
    return fmt::format("{} (within {})", text, format_percent(*judgement.threshold));
  }
  if (!judgement.runs_needed) return text;
  return fmt::format("{} (needs {}{} {})", text, *judgement.runs_needed > kMostRunsShown ? ">" : "",
                     std::min(*judgement.runs_needed, kMostRunsShown), judgement.needs_turns ? "turns" : "runs");
}

std::string reason_text(const Judgement& judgement, const std::vector<Explanation>& changes) {
  constexpr std::size_t kShown = 2;
  std::string text;
  const auto append = [&](const std::string& part) { text += (text.empty() ? "" : "; ") + part; };
  for (std::size_t i = 0; i < std::min(changes.size(), kShown); ++i) {
    append(changes[i].work.empty() ? changes[i].text : short_kernel_name(changes[i].work) + ": " + changes[i].text);
  }
  if (changes.size() > kShown) append(fmt::format("and {} more", changes.size() - kShown));
  if (!judgement.note.empty()) append(judgement.note);
  return text;
}

std::string row_sentence(const ComparisonRow& row) {
  const std::string reason = reason_text(row, row.changes);
  if (!row.base_ns && !row.new_ns) return row.name + " " + reason;
  return fmt::format("{}: {}{}, {}{}{}", subject_label(row.name, row.kind), metric_label(row.metric),
                     row.ratio ? " " + change_text(*row.ratio) : "", verdict_text(row),
                     row.accepted ? ", accepted" : "", reason.empty() ? "" : ": " + reason);
}

std::string outcome_word(ExitCode exit_code) {
  if (exit_code == kExitCannotJudge) return "Cannot judge";
  return exit_code == kExitOk ? "Passed" : "Failed";
}

std::string headline(const Comparison& comparison) {
  std::string counts;
  for (std::size_t i = 0; i < kNames<Verdict>.size(); ++i) {
    const std::int64_t count = comparison.count(static_cast<Verdict>(i));
    if (count > 0) counts += fmt::format("{} {} {}", counts.empty() ? ":" : ",", count, kNames<Verdict>.at(i));
  }
  const auto accepted = std::count_if(comparison.rows.begin(), comparison.rows.end(),
                                      [](const ComparisonRow& row) { return row.accepted; });
  if (accepted > 0) counts += fmt::format("; {} accepted", accepted);
  return outcome_word(comparison.exit_code()) + counts + ".";
}

std::string commit_label(const std::optional<Commit>& commit) {
  constexpr std::size_t kDigits = 10;
  return commit ? commit->id.substr(0, kDigits) + (commit->dirty ? "+changes" : "") : "";
}

}  // namespace gpuwork
