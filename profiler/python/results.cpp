// Makes a run of the documents that `measure` and `fail_row` gave, to show it or to write its report.
#include <nlohmann/json.hpp>

#include "profiler/python/operations.hpp"
#include "reports/context/context.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/journal/fragments.hpp"
#include "reports/journal/language.hpp"
#include "reports/present/one_benchmark.hpp"
#include "reports/render/output_format.hpp"
#include "reports/summary/report_writer.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork::python {
namespace {

Run with_documents(Run run, const Json& request) {
  run.repetitions = {Repetition{}};
  run.settings = {{"processes", "1"}, {journal::kLanguageSetting, "python"}};
  for (const Json& text : request.at("documents")) {
    Run document = decode_document(text.get<std::string>());
    if (!run.start_unix_ns) run.start_unix_ns = document.start_unix_ns;
    run.sampled_code.insert(run.sampled_code.end(), document.sampled_code.begin(), document.sampled_code.end());
    journal::add_fragment(run, std::move(document), 0);
  }
  return run;
}

}  // namespace

Json describe(const Json& request) {
  const Run run = with_documents({.source = "bench"}, request);
  const Summary summary = summarize(run);
  const std::string format = request.at("format");
  if (format == "json") return {{"summary", summary_json(summary)}};
  constexpr std::size_t kLeastRows = 15;
  const std::size_t rows = run.benchmarks.size();
  const Result result =
      rows == 1 ? result_of_one_benchmark(run, summary) : result_of(run, summary, std::max(rows, kLeastRows));
  return {{"text", render(result, format)}};
}

Json save(const Json& request) {
  const Run run = with_documents(describe_context("bench", request.at("command"), request.at("labels")), request);
  write_report(run, summarize(run), request.at("path").get<std::string>());
  return Json::object();
}

}  // namespace gpuwork::python
