// A run's verdict and findings in words.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/explain/findings.hpp"
#include "reports/present/line_words.hpp"
#include "reports/present/source_tables.hpp"
#include "reports/present/summary_parts.hpp"
#include "reports/present/timeline_tables.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kRangeNameWidth = 60, kBriefFindings = 3;

std::int64_t to_two_digits(std::int64_t value) {
  std::int64_t unit = 1;
  while (value / unit >= 100) unit *= 10;
  return (value + unit / 2) / unit * unit;
}

std::string benchmark_limits(const RunExplanation& explanation) {
  TimesBy<Limiter> counts;
  for (const auto& [name, benchmark] : explanation.benchmarks) {
    if (benchmark.bottleneck) ++counts[benchmark.bottleneck->limit];
  }
  std::vector<std::string> parts;
  for (; counts.total() > 0; counts[counts.largest()] = 0) {
    const std::int64_t count = counts[counts.largest()];
    parts.push_back(fmt::format("{} ({})", name_of(counts.largest()),
                                parts.empty() ? counted(count, "benchmark") : format_count(count)));
  }
  return fmt::format("Limited by {}.", join(parts, ", "));
}

std::string describe_saving(const Finding& finding, const RunExplanation& explanation) {
  const Saving& saving = finding.saving();
  const Ns per_step = saving.per_step_ns.value_or(0);
  // Where much of the saving lies outside the steps, the share is not that of a step.
  const bool of_steps = per_step > 0 && saving.is_of_steps;
  return fmt::format("saves {}{}{} ({})",
                     finding.at_most    ? "at most "
                     : finding.at_least ? "at least "
                                        : "",
                     format_ns(of_steps ? per_step : saving.ns),
                     of_steps                                         ? " a step"
                     : explanation.steps && finding.benchmark.empty() ? " in all"
                                                                      : "",
                     format_percent(of_steps ? saving.step_share : saving.share));
}

std::string describe_crossover(const SizeSweep& sweep, const Crossover& crossover) {
  const bool cpu = crossover.kind == "gpu_over_cpu";
  const char* measurement = cpu ? "the GPU, transfers included," : "filling on the device";
  const char* rival = cpu ? "the CPU" : "uploading";
  const std::string sizes =
      fmt::format("{} = {} to {}", sweep.parameter, format_count(sweep.smallest), format_count(sweep.largest));
  if (crossover.size) {
    return fmt::format("{}: {} overtakes {} at about {} = {}{}.", sweep.name, measurement, rival, sweep.parameter,
                       format_count(to_two_digits(*crossover.size)),
                       crossover.extrapolated ? ", beyond the measured sizes" : "");
  }
  if (crossover.outcome == "always")
    return fmt::format("{}: {} beats {} at every size, {}.", sweep.name, measurement, rival, sizes);
  return fmt::format("{}: {} does not overtake {} ({}){}.", sweep.name, measurement, rival, sizes,
                     sweep.cost.fits() && crossover.rival.fits() ? ", and is not on course to" : "");
}

Hyperlink link_to(const Finding& finding) { return {.kind = LinkKind::stretch, .stretch = finding.place}; }

Item finding_item(const Finding& finding, const RunExplanation& explanation, const LineWords& words, bool hint) {
  const std::string title = fmt::format("{}{}: {} [{}]", hint ? "Hint, if it can be done. " : "", finding.title,
                                        describe_saving(finding, explanation), finding.rule);
  const std::string origin = words.describe(finding.origin);
  const std::string evidence = fmt::format(
      "{}{}{} See {}{}.", finding.benchmark.empty() ? "" : "In " + finding.benchmark + ": ", finding.evidence,
      origin.empty() ? "" : " This happens " + origin + ".", format_ns(finding.place.start) + " on the timeline",
      finding.range.empty() ? "" : ", in " + elide(terminal_text(finding.range), kRangeNameWidth));
  return {{{title, hint ? Tone::plain : Tone::strong}, {evidence}, {finding.advice, Tone::faint}},
          (finding.at_most    ? "≤ "
           : finding.at_least ? "≥ "
                              : "") +
              format_ns(finding.saving().ns),
          link_to(finding)};
}

/// The benchmarks to which the rule of `first` applies.
Table rule_table(const Finding& first, const std::vector<Finding>& findings, bool hint, std::size_t most_rows) {
  Table table{.title = fmt::format("{}: {} [{}]", hint ? "Hint" : "Finding", first.title, first.rule),
              .columns = {{"Benchmark", ColumnKind::name, "benchmark"},
                          {first.at_most ? "Saves at most" : "Saves", ColumnKind::number, "saving_ns"},
                          {"Share", ColumnKind::number, "share"}},
              .most_rows = most_rows,
              .key = first.rule,
              .note = fmt::format("In the first row: {} {}", first.evidence, first.advice)};
  for (const Finding& finding : findings) {
    if (finding.rule != first.rule) continue;
    table.rows.push_back({linked({finding.benchmark}, link_to(finding)), duration_cell(finding.saving().ns),
                          percent_cell(finding.saving().share)});
  }
  return table;
}

std::vector<std::string> opening_sentences(const Run& run, const Summary& summary) {
  const RunExplanation& explanation = summary.explanation;
  std::vector<std::string> sentences;
  if (explanation.bottleneck) sentences.push_back(explanation.bottleneck->text);
  if (!summary.benchmarks.empty() && !explanation.benchmarks.empty()) {
    const std::optional<Bottleneck>& first = explanation.benchmarks.begin()->second.bottleneck;
    sentences.push_back(explanation.benchmarks.size() == 1 && first ? first->text : benchmark_limits(explanation));
  }
  const std::string in_kernel = best_cause_sentence(summary);
  if (!explanation.findings.empty()) {
    const Finding& best = explanation.findings.front();
    const std::string places = LineWords(run.timeline).places(best.origin);
    sentences.push_back(
        fmt::format("Best change{}: {}; it {}.{}", best.benchmark.empty() ? "" : ", for " + best.benchmark, best.title,
                    describe_saving(best, explanation), places.empty() ? "" : " It applies " + places + "."));
  } else if (!sentences.empty() && in_kernel.empty() &&
             !(explanation.bottleneck && explanation.bottleneck->is_unknown)) {
    sentences.push_back(
        fmt::format("None of the changes that gpuwork tries would save {:.0f}%.", 100 * kLeastSavingShare));
  }
  if (!in_kernel.empty()) sentences.push_back(in_kernel);
  if (explanation.balance && explanation.balance->late) sentences.push_back(late_sentence(run, *explanation.balance));
  std::ranges::move(step_sentences(run, explanation), std::back_inserter(sentences));
  for (const SizeSweep& sweep : explanation.sweeps) {
    for (const Crossover& crossover : sweep.crossovers) sentences.push_back(describe_crossover(sweep, crossover));
  }
  if (explanation.replay && !explanation.replay->note.empty()) sentences.push_back(explanation.replay->note);
  return sentences;
}

}  // namespace

std::string late_sentence(const Run& run, const Balance& balance) {
  const DeviceLoad& late = balance.devices[balance.late.value_or(0)];
  const std::string gpu = "GPU " + device_label(run, late.device);
  return fmt::format("{} is late: it came last to {} of {}, and the others each waited about {} for it in all.",
                     late.rank ? fmt::format("Rank {} ({})", *late.rank, gpu) : gpu, format_count(late.last_count),
                     counted(balance.collectives, "collective"), format_ns(late.held_up_ns));
}

void add_opening(Document& document, const Run& run, const Summary& summary) {
  Prose prose;
  for (const std::string& sentence : opening_sentences(run, summary)) {
    prose.sentences.push_back({sentence, prose.sentences.empty() ? Tone::strong : Tone::plain});
  }
  document.add(Topic::verdict, std::move(prose));
}

void add_findings(Document& document, const Run& run, const Summary& summary, std::size_t most_rows) {
  const bool by_rule = !summary.benchmarks.empty();
  const LineWords words(run.timeline);
  List list{"Findings, each replayed alone"};
  for (const bool hint : {false, true}) {
    const std::vector<Finding>& findings = hint ? summary.explanation.hints : summary.explanation.findings;
    std::set<std::string_view> rules;
    for (const Finding& finding : findings) {
      if (by_rule && !rules.insert(finding.rule).second) continue;
      list.items.push_back(finding_item(finding, summary.explanation, words, hint));
      if (by_rule) document.add(Topic::more, rule_table(finding, findings, hint, most_rows));
    }
  }
  if (const std::size_t most = document.at_most(kBriefFindings); list.items.size() > most) {
    const auto more = std::ssize(list.items) - static_cast<std::ptrdiff_t>(most);
    list.items.resize(most);
    list.items.push_back({{{fmt::format("--all has {} more.", more), Tone::faint}}});
  }
  document.add(Topic::verdict, std::move(list), by_rule ? Depth::appendix : Depth::brief);
}

}  // namespace gpuwork
