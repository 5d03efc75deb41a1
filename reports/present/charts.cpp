#include "reports/present/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/kernel_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/lanes.hpp"
#include "reports/present/chart_data.hpp"
#include "reports/present/verdict_words.hpp"
#include "reports/qualify/tensor_format.hpp"

namespace gpuwork {

GPUWORK_TO_JSON(BandwidthPoint, benchmark, bytes, bytes_per_second)
GPUWORK_TO_JSON(BandwidthCurve, name, limit_bytes_per_second, points)

namespace {

void add_chart(Document& document, Topic topic, const char* kind, Json data, const std::string& note) {
  if (data.empty()) return;
  document.add(topic, Chart{kind, std::make_shared<const Json>(std::move(data))});
  document.add(topic, Prose{{{note, Tone::faint}}});
}

void add_bandwidth_charts(Document& document, const Summary& summary) {
  const std::vector<BandwidthCurve> curves = bandwidth_curves(summary.benchmarks);
  Json charts;
  bool cached = false;
  for (const auto& [path, title] : {std::pair<std::string_view, const char*>("upload", "Upload"),
                                    {"download", "Download"},
                                    {"memory", "Device memory"},
                                    {"peer", "Between GPUs"}}) {
    const bool memory = path == "memory";
    Json own;
    for (const BandwidthCurve& curve : curves) {
      if (curve.path != path) continue;
      own.push_back(curve);
      for (const BandwidthPoint& point : curve.points) {
        cached |= memory && curve.limit_bytes_per_second && point.bytes_per_second > curve.limit_bytes_per_second;
      }
    }
    if (own.empty()) continue;
    charts.push_back(json_object({{"title", title},
                                  {"size_title", memory ? "Bytes read and written" : "Bytes copied"},
                                  {"limit_title", memory ? "Memory limit" : "Link limit"},
                                  {"curves", std::move(own)}}));
  }
  add_chart(document, Topic::bandwidth, "bandwidth", std::move(charts),
            cached ? "A point above the memory's limit was served by the cache." : "");
}

Json roofline_point(const KernelRoofline& row) {
  return json_object({{"title", (row.benchmark.empty() ? "" : row.benchmark + ": ") + short_kernel_name(row.kernel)},
                      {"link", row.benchmark.empty() ? LinkKind::operations : LinkKind::ranges},
                      {"name", row.benchmark.empty() ? row.kernel : row.benchmark},
                      {"x", row.flops_per_byte},
                      {"y", row.flops_per_second},
                      {"bytes_per_second", row.bytes_per_second},
                      {"share_of_limit", row.share_of_limit},
                      {"reason", row.reason}});
}

/// As measured, or else in theory.
std::optional<double> tensor_roof(const Roof& roof, const std::string& format) {
  const auto measured = value_at(roof.ceilings.tensor_flops_per_second, format);
  return measured ? measured : value_at(roof.theoretical.tensor_flops_per_second, format);
}

void add_roofline_charts(Document& document, const Run& run, const Roofline& roofline) {
  using enum KernelBound;
  Json charts;
  bool above_roof = false;
  for (const Roof& roof : roofline.roofs) {
    Json series, tensor_peaks = Json::object();
    bool drawn = false, fp64 = false;
    for (const KernelBound bound : {memory, compute, latency, unknown}) {
      Json points = Json::array();
      for (const KernelRoofline& row : roofline.kernels) {
        if (row.device != roof.device || row.bound != bound) continue;
        if (!(row.flops_per_byte > 0.0 && row.flops_per_second > 0.0)) continue;
        points.push_back(roofline_point(row));
        fp64 |= row.fp64;
        const auto tensor = tensor_roof(roof, row.tensor_format);
        if (tensor) tensor_peaks[tensor_title(row.tensor_format)] = *tensor;
        above_roof |= !tensor && row.flops_per_second > roof.theoretical.fp32_flops_per_second.value_or(HUGE_VAL);
        drawn = true;
      }
      const std::string name = bound == unknown ? "Not judged" : fmt::format("Bound by {}", name_of(bound));
      series.push_back(json_object({{"name", Json(points.empty() ? "" : name)}, {"points", points}}));
    }
    if (!drawn) continue;
    const Ceilings& ceilings = roof.ceilings;
    Json peaks = json_object(
        {{"FP32", ceilings.fp32_flops_per_second}, {"FP64", fp64 ? ceilings.fp64_flops_per_second : std::nullopt}});
    peaks.update(tensor_peaks);
    charts.push_back(json_object({{"title", device_title(run, roof.device)},
                                  {"memory", ceilings.memory_bytes_per_second},
                                  {"peaks", peaks},
                                  {"series", std::move(series)}}));
  }
  add_chart(document, Topic::roofline, "roofline", std::move(charts),
            fmt::format("Only a kernel with both arithmetic and memory traffic has a point in the chart.{}",
                        above_roof ? " Some use tensor cores or shorter formats whose limit is not known." : ""));
}

Json sample_charts(const Benchmark& benchmark) {
  static constexpr std::array<std::string_view, 4> kFirst{metric::kKernel, metric::kUpload, metric::kDownload,
                                                          metric::kWall};
  const DistributionsByMetric by_name = distributions_of(benchmark);
  std::vector<std::pair<std::string, std::vector<Distribution>>> metrics(by_name.begin(), by_name.end());
  std::ranges::stable_sort(metrics, {}, [](const auto& entry) { return std::ranges::find(kFirst, entry.first); });
  Json charts;
  for (const auto& [key, distributions] : metrics) {
    Json processes;
    for (const auto& [process, series] : distributions) {
      processes.push_back(json_object({{"process", process},
                                       {"count", series.count},
                                       {"median", series.median},
                                       {"min", series.min},
                                       {"p25", series.p25},
                                       {"p75", series.p75},
                                       {"max", series.max},
                                       {"values", series.values}}));
    }
    charts.push_back(json_object({{"title", Json(capitalized(metric_label(key)))}, {"processes", processes}}));
  }
  return charts;
}

Json trend_chart(const HistorySeries& series, const std::string& title) {
  Json points, changes = Json::array();
  for (const HistoryPoint& point : series.points) {
    points.push_back(Json::array({point.report, point.median_ns, point.min_ns, point.max_ns, point.fitted_ns}));
  }
  for (const HistoryChange& change : series.changes) {
    const std::string label = fmt::format("{} {}", name_of(change.shape), change_text(change.ratio.value_or(1)));
    changes.push_back(
        json_object({{"shape", change.shape}, {"from", change.from}, {"to", change.to}, {"label", label}}));
  }
  return json_object({{"title", title}, {"points", std::move(points)}, {"changes", std::move(changes)}});
}

}  // namespace

void add_run_charts(Document& document, const Run& run, const Summary& summary) {
  add_bandwidth_charts(document, summary);
  add_roofline_charts(document, run, summary.qualification.roofline);
  Json samples;
  for (const Benchmark& benchmark : run.benchmarks) {
    Json charts = sample_charts(benchmark);
    if (!charts.empty()) samples.push_back(json_object({{"name", benchmark.name}, {"metrics", std::move(charts)}}));
  }
  add_chart(
      document, Topic::samples, "samples", std::move(samples),
      "Median, quartiles and range. The dots are samples at evenly spaced ranks; far outliers stand at the edge.");
}

void add_trend_charts(Document& document, const History& history, const std::vector<std::string>& titles) {
  Json reports, trends;
  for (const HistoryReport& report : history.reports) {
    reports.push_back(json_object({{"label", Json(short_report_label(report))},
                                   {"file", report.file},
                                   {"commit", report.commit ? report.commit->id : ""},
                                   {"date", report.date}}));
  }
  for (const bool steady : {false, true}) {
    for (std::size_t i = 0; i < titles.size(); ++i) {
      if (history.series[i].changes.empty() == steady) trends.push_back(trend_chart(history.series[i], titles[i]));
    }
  }
  if (trends.empty()) return;
  add_chart(document, Topic::trends, "trends", json_object({{"reports", reports}, {"trends", std::move(trends)}}),
            "Points are the reports' medians, oldest first. The dashed line is the fitted level or trend.");
}

std::string short_report_label(const HistoryReport& report) {
  return report.commit ? report.commit->id.substr(0, 8) : report.file.substr(report.file.rfind('/') + 1);
}

}  // namespace gpuwork
