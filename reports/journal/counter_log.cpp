#include "reports/journal/counter_log.hpp"

#include <iomanip>
#include <limits>
#include <sstream>

namespace gpuwork::journal {

std::string encode_counter_settings(const CounterSettings& settings) {
  std::ostringstream text;
  text << std::quoted(settings.folder) << ' ' << std::quoted(settings.kernels) << ' ' << settings.launches << ' '
       << settings.in_rows;
  for (const std::string& metric : settings.metrics) text << ' ' << std::quoted(metric);
  return text.str();
}

CounterSettings decode_counter_settings(std::string_view text) {
  CounterSettings settings;
  std::istringstream input{std::string(text)};
  input >> std::quoted(settings.folder) >> std::quoted(settings.kernels) >> settings.launches >> settings.in_rows;
  for (std::string metric; input >> std::quoted(metric);) settings.metrics.push_back(metric);
  return settings;
}

void log_launch(std::ostream& log, const CountedLaunch& launch) {
  log << (launch.cold ? "cold " : "replayed ") << std::quoted(launch.row) << ' ' << std::quoted(launch.kernel) << ' '
      << launch.values.size() << std::setprecision(std::numeric_limits<double>::max_digits10);
  for (const auto& [name, value] : launch.values) log << ' ' << std::quoted(name) << ' ' << value;
  log << '\n' << std::flush;
}

void log_problem(std::ostream& log, const std::string& problem) {
  log << "problem " << std::quoted(problem) << '\n' << std::flush;
}

void read_counter_log(std::istream& log, CounterLog& entries) {
  for (std::string kind, text; log >> kind >> std::quoted(text);) {
    if (kind == "problem") {
      if (log.get() == '\n') entries.problems.push_back(text);
      continue;
    }
    CountedLaunch launch{.row = text, .cold = kind == "cold"};
    std::size_t count = 0;
    log >> std::quoted(launch.kernel) >> count;
    for (; count > 0 && log >> std::quoted(text); --count) log >> launch.values[text];
    if (log.get() == '\n') entries.launches.push_back(std::move(launch));
  }
}

}  // namespace gpuwork::journal
