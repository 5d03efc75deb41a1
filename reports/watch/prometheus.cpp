#include "reports/watch/prometheus.hpp"

#include <fmt/core.h>

#include <array>
#include <regex>

#include "reports/base/join.hpp"
#include "reports/base/kernel_name.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/model/benchmark.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kTopKernels = 10, kLabelWidth = 120;

struct MetricSample {
  double value = 0;
  std::string label, suffix;
};
using MetricSamples = std::vector<MetricSample>;

double seconds(Ns ns) { return static_cast<double>(ns) / 1e9; }
MetricSamples count_of(std::int64_t count) { return {{static_cast<double>(count)}}; }

/// The text must be valid UTF-8 without a line break, as a short kernel name is.
std::string label(std::string_view name, std::string_view text) {
  std::string quoted;
  for (const char letter : text) quoted.append(letter == '\\' || letter == '"' ? "\\" : "").push_back(letter);
  return fmt::format(R"({}="{}")", name, quoted);
}

MetricSamples step_samples(const RankMetrics& rank) {
  MetricSamples samples{{seconds(rank.totals.step_ns), "", "_sum"},
                        {static_cast<double>(rank.totals.step_count), "", "_count"}};
  if (rank.recent_step_ns.empty()) return samples;
  for (const double fraction : {0.5, 0.99})
    samples.push_back({quantile(rank.recent_step_ns, fraction) / 1e9, label("quantile", fmt::format("{}", fraction))});
  return samples;
}

MetricSamples split_samples(const RankMetrics& rank) {
  const JobTotals& totals = rank.totals;
  return {{seconds(totals.compute_ns), label("part", "compute")},
          {seconds(totals.overlap_ns), label("part", "overlap")},
          {seconds(totals.transfer_ns), label("part", "transfer")},
          {seconds(totals.idle_ns), label("part", "idle")}};
}

/// Kernels whose short names are equal are one.
MetricSamples kernel_samples(const RankMetrics& rank) {
  KernelSums by_label;
  for (const auto& [name, sum] : rank.totals.kernels) {
    if (!name.empty()) by_label[short_kernel_name(name, kLabelWidth)].merge(sum);
  }
  MetricSamples samples;
  for (const auto& [name, sum] : largest_first(by_label)) {
    if (samples.size() < kTopKernels) samples.push_back({seconds(sum.total_ns), label("kernel", name)});
  }
  return samples;
}

MetricSamples loss_samples(const RankMetrics& rank) {
  std::int64_t all = 0;
  for (const auto& [cause, count] : rank.totals.loss) all += count;
  return count_of(all);
}

MetricSamples last_traced_samples(const RankMetrics& rank) {
  return rank.traced_until_unix_ns ? MetricSamples{{seconds(*rank.traced_until_unix_ns)}} : MetricSamples();
}

struct MetricFamily {
  const char *name, *type, *help;
  MetricSamples (*samples)(const RankMetrics&);
};

constexpr auto kMetricFamilies = std::to_array<MetricFamily>({
    {"gpuwork_step_seconds", "summary", "The time of a step. The quantiles are of up to 1000 recent ones.",
     step_samples},
    {"gpuwork_slow_steps_total", "counter", "Steps that were far slower than the recent ones.",
     [](const RankMetrics& rank) { return count_of(rank.totals.slow_step_count); }},
    {"gpuwork_gpu_seconds_total", "counter", "The traced time of the GPUs, by what they did.", split_samples},
    {"gpuwork_transfer_cost_seconds_total", "counter", "Uploads and downloads, with the host's staging.",
     [](const RankMetrics& rank) { return MetricSamples{{seconds(rank.totals.transfer_cost_ns)}}; }},
    {"gpuwork_kernel_launches_total", "counter", "Kernels that were traced singly.",
     [](const RankMetrics& rank) { return count_of(rank.totals.kernel_count); }},
    {"gpuwork_graph_replays_total", "counter", "Replays of graphs that were traced whole.",
     [](const RankMetrics& rank) { return count_of(rank.totals.graph_count); }},
    {"gpuwork_kernel_seconds_total", "counter",
     "The ten kernels that took longest. Those in sampled graphs are scaled.", kernel_samples},
    {"gpuwork_losses_total", "counter", "Records and files that were lost; gpuwork show names the causes.",
     loss_samples},
    {"gpuwork_hangs_total", "counter", "The times that work was stuck.",
     [](const RankMetrics& rank) { return count_of(rank.totals.stuck_count); }},
    {"gpuwork_stuck", "gauge", "1 while launched work has not ended for the time of --stuck.",
     [](const RankMetrics& rank) { return count_of(rank.is_stuck ? 1 : 0); }},
    {"gpuwork_last_traced_timestamp_seconds", "gauge",
     "Under --cost, when tracing was last on. The other metrics know nothing of later work.", last_traced_samples},
});

}  // namespace

bool is_metric_label(const std::string& name) {
  static const std::regex kAllowed("(?!__|(rank|part|kernel|quantile|le)$)[a-zA-Z_][a-zA-Z0-9_]{0,99}");
  return std::regex_match(name, kAllowed);
}

std::string prometheus_text(const std::vector<RankMetrics>& ranks,
                            const std::map<std::string, std::string>& job_labels) {
  std::vector<std::string> common;
  for (const auto& [name, value] : job_labels) {
    if (is_metric_label(name)) common.push_back(label(name, elide(terminal_text(value), kLabelWidth)));
  }
  std::string text;
  for (const MetricFamily& family : kMetricFamilies) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family.name, family.help, family.type);
    for (const RankMetrics& rank : ranks) {
      for (const MetricSample& sample : family.samples(rank)) {
        std::vector<std::string> labels = common;
        if (rank.totals.rank) labels.push_back(label("rank", std::to_string(*rank.totals.rank)));
        if (!sample.label.empty()) labels.push_back(sample.label);
        text += fmt::format("{}{}{} {}\n", family.name, sample.suffix,
                            labels.empty() ? "" : "{" + join(labels, ",") + "}", sample.value);
      }
    }
  }
  return text;
}

}  // namespace gpuwork
