#include "reports/pages/chart_data.hpp"

#include <algorithm>

namespace gpuwork {
namespace {

struct SweptRow {
  const BenchmarkSummary* summary;
  double bytes;
};

double bytes_behind_bandwidth(const Benchmark& benchmark, const BenchmarkSummary& row, std::string_view path) {
  if (path == "upload") return static_cast<double>(row.upload_bytes.value_or(0));
  if (path == "download") return static_cast<double>(row.download_bytes.value_or(0));
  if (path == "memory" && benchmark.bytes) return *benchmark.bytes;
  double copied = 0;
  for (const WorkSummary& work : row.work) {
    if (work.work.kind == WorkKind::copy) copied += static_cast<double>(work.bytes);
  }
  return path == "memory" ? 2 * copied : copied;
}

/// Rows of one workload and path, by their names without one parameter and without those that all share.
std::map<std::string, std::vector<SweptRow>> group_without(const std::vector<SweptRow>& rows,
                                                           std::string_view left_out) {
  std::map<std::string, std::vector<SweptRow>> groups;
  for (const SweptRow& row : rows) {
    std::vector<Param> params = row.summary->params;
    std::erase_if(params, [&](const Param& param) {
      return param.name == left_out || std::all_of(rows.begin(), rows.end(), [&](const SweptRow& other) {
               const std::vector<Param>& others = other.summary->params;
               return std::find(others.begin(), others.end(), param) != others.end();
             });
    });
    groups[benchmark_name(row.summary->workload, params)].push_back(row);
  }
  std::erase_if(groups, [](const auto& group) {
    const std::vector<SweptRow>& members = group.second;
    return std::all_of(members.begin(), members.end(),
                       [&](const SweptRow& row) { return row.bytes == members[0].bytes; });
  });
  return groups;
}

/// The size is the number whose change moves the bytes in the most rows, whatever it is called.
std::map<std::string, std::vector<SweptRow>> group_by_size(const std::vector<SweptRow>& rows) {
  std::map<std::string, std::vector<SweptRow>> best;
  std::size_t most_rows = 0;
  for (const Param& param : rows.front().summary->params) {
    if (!std::holds_alternative<std::int64_t>(param.value)) continue;
    auto groups = group_without(rows, param.name);
    std::size_t count = 0;
    for (const auto& [name, members] : groups) count += members.size();
    if (count > most_rows) {
      most_rows = count;
      best = std::move(groups);
    }
  }
  return best;
}

}  // namespace

std::vector<BandwidthCurve> bandwidth_curves(const Run& run, const std::vector<BenchmarkSummary>& rows) {
  std::map<std::pair<std::string, std::string>, std::vector<SweptRow>> families;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const BenchmarkSummary& row = rows[i];
    if (!row.bandwidth || row.failed()) continue;
    const double bytes = bytes_behind_bandwidth(run.benchmarks[i], row, row.bandwidth->path);
    if (bytes > 0) families[{row.bandwidth->path, row.workload}].push_back({&row, bytes});
  }
  std::vector<BandwidthCurve> curves;
  for (const auto& [key, family] : families) {
    for (auto& [name, members] : group_by_size(family)) {
      std::stable_sort(members.begin(), members.end(), [](const auto& a, const auto& b) { return a.bytes < b.bytes; });
      BandwidthCurve& curve = curves.emplace_back(BandwidthCurve{.name = name, .path = key.first});
      for (const auto& [row, bytes] : members) {
        const Bandwidth bandwidth = row->bandwidth.value_or(Bandwidth{});
        curve.limit_bytes_per_second = bandwidth.limit_bytes_per_second;
        curve.points.push_back({row->name, bytes, bandwidth.bytes_per_second});
      }
    }
  }
  return curves;
}

std::optional<double> iteration_idle_ns(const BenchmarkSummary& row) {
  const std::optional<double> wall = median_in(row.metrics, metric::kWall);
  const std::optional<double> busy = median_in(row.metrics, metric::kBusy);
  return wall && busy ? std::optional(std::max(*wall - *busy, 0.0)) : std::nullopt;
}

DistributionsByMetric distributions_of(const Benchmark& benchmark) {
  DistributionsByMetric metrics;
  for (const BenchmarkSample& sample : benchmark.samples) {
    for (auto [metric, series] : sample.metrics) {
      std::vector<double>& values = series.values;
      std::sort(values.begin(), values.end());
      if (values.size() > kMostDots) {
        for (std::size_t i = 0; i < kMostDots; ++i) values[i] = values[(2 * i + 1) * values.size() / (2 * kMostDots)];
        values.resize(kMostDots);
      }
      metrics[metric].push_back({sample.sample + 1, std::move(series)});
    }
  }
  return metrics;
}

}  // namespace gpuwork
