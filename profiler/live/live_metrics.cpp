#include "profiler/live/live_metrics.hpp"

#include "reports/base/lists.hpp"
#include "reports/model/counter_names.hpp"

namespace gpuwork::live {
namespace {

struct Candidate {
  Counter counter;
  const char* metric;
};

/// A counter takes the first of its metrics that fits beside those above it.
constexpr auto kCandidates = std::to_array<Candidate>({
    {dram_read, counter::kBytesRead},
    {dram_write, counter::kBytesWritten},
    {sm_active, "sm__cycles_active.avg.pct_of_peak_sustained_elapsed"},
    {tensor_active, "sm__pipe_tensor_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed"},
    {tensor_active, counter::kTensorPercent},
    {pcie_in, "pcie__read_bytes.sum"},
    {pcie_in, "PCI.TriageCompute.pcie__read_bytes.sum"},
    {pcie_out, "pcie__write_bytes.sum"},
    {pcie_out, "PCI.TriageCompute.pcie__write_bytes.sum"},
});

}  // namespace

Metrics::Metrics(const capture::Cupti& cupti, const counters::Chip& chip) {
  std::vector<std::string> taken;
  std::string failure = "this GPU, a " + chip.name + ", offers none of the counters";
  for (const auto& [which, metric] : kCandidates) {
    if (counts(which)) continue;
    taken.emplace_back(metric);
    try {
      const counters::MetricSet trial(cupti, chip, taken);
      if (trial.unknown().empty() && trial.passes() <= 1) names_[which] = metric;
    } catch (const capture::CuptiError& error) {
      failure = error.what();
    }
    if (!counts(which)) taken.pop_back();
  }
  if (taken.empty()) throw capture::CuptiError(failure);
  set_.emplace(cupti, chip, taken);
}

Values Metrics::evaluate(std::span<const std::uint8_t> image, std::size_t sample) const {
  constexpr Ns kWhole = 100;  // Shares come as percentages.
  const std::map<std::string, double> numbers = set_->evaluate(image, sample);
  Values values{};
  for (const Counter which : kCounters) {
    const std::optional<double> number = value_at(numbers, names_[which]);
    values[which] = number ? value_of(which, *number, kWhole) : kNone;
  }
  return values;
}

}  // namespace gpuwork::live
