#include "reports/gate/ratio.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include "reports/base/lists.hpp"

namespace gpuwork {

std::vector<double> logs_of(std::span<const double> values) {
  return transformed(values, [](double value) { return std::log(value); });
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double geometric_mean_of(std::span<const double> values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value / values.front());
  return values.front() * std::exp(logs / static_cast<double>(values.size()));
}

double variance_of(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / static_cast<double>(values.size() - 1);
}

double Shift::half_width(double risk) const {
  if (freedom <= 0) return std::numeric_limits<double>::infinity();
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, InDouble> distribution(freedom);
  return error * boost::math::quantile(boost::math::complement(distribution, risk / 2));
}

Shift independent_shift(std::span<const double> base, std::span<const double> changed, double least_variance) {
  const auto base_count = static_cast<double>(base.size());
  const auto new_count = static_cast<double>(changed.size());
  const double base_variance = std::max(variance_of(base.size() > 1 ? base : changed), least_variance);
  const double new_variance = std::max(variance_of(changed.size() > 1 ? changed : base), least_variance);
  const double base_part = base_variance / base_count;
  const double new_part = new_variance / new_count;
  Shift shift{.mean = mean_of(changed) - mean_of(base),
              .error = std::sqrt(base_part + new_part),
              .freedom = base_count + new_count - 2,
              .noise = std::sqrt((base_variance + new_variance) / 2)};
  if (base.size() > 1 && changed.size() > 1 && std::isnormal(shift.error)) {
    const double base_weight = base_part / (base_part + new_part);
    shift.freedom = 1 / (std::pow(base_weight, 2) / (base_count - 1) + std::pow(1 - base_weight, 2) / (new_count - 1));
  }
  return shift;
}

Shift paired_shift(std::span<const double> base, std::span<const double> changed, double least_variance) {
  std::vector<double> differences(base.size());
  std::transform(changed.begin(), changed.end(), base.begin(), differences.begin(), std::minus<>());
  const auto count = static_cast<double>(differences.size());
  const double variance = std::max(variance_of(differences), 2 * least_variance);
  return {.mean = mean_of(differences),
          .error = std::sqrt(variance / count),
          .freedom = count - 1,
          .noise = std::sqrt(variance / 2)};
}

Shift crossover_shift(std::span<const double> base, std::span<const double> changed,
                      const std::vector<bool>& base_first, double least_variance) {
  std::array<std::vector<double>, 2> orders;
  for (std::size_t i = 0; i < base.size(); ++i) orders.at(base_first[i] ? 1 : 0).push_back(changed[i] - base[i]);
  Shift shift{.freedom = static_cast<double>(base.size()) - 2};
  double squares = 0, weight = 0;
  for (const std::vector<double>& differences : orders) {
    const auto count = static_cast<double>(differences.size());
    shift.mean += mean_of(differences) / 2;
    squares += variance_of(differences) * (count - 1);
    weight += 1 / (4 * count);
  }
  const double variance = std::max(squares / shift.freedom, 2 * least_variance);
  shift.error = std::sqrt(variance * weight);
  shift.noise = std::sqrt(variance / 2);
  return shift;
}

std::int64_t runs_for_half_width(double noise, double half_width, double risk) {
  std::int64_t too_few = 1;
  std::int64_t enough = 1'000'000;
  while (enough - too_few > 1) {
    const std::int64_t runs = std::midpoint(too_few, enough);
    const auto count = static_cast<double>(runs);
    const Shift expected{.error = noise * std::sqrt(2 / count), .freedom = 2 * count - 2};
    (expected.half_width(risk) < half_width ? enough : too_few) = runs;
  }
  return enough;
}

}  // namespace gpuwork
