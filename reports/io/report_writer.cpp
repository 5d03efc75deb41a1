#include "reports/io/report_writer.hpp"

#include "reports/analysis/summary_json.hpp"
#include "reports/io/output_file.hpp"
#include "reports/model/document.hpp"
#include "reports/model/timeline_json.hpp"

namespace gpuwork {

void write_report(const Run& run, const Summary& summary, const std::filesystem::path& path) {
  write_output(path, [&](const ByteSink& sink) {
    JsonWriter json(sink);
    json.object([&] {
      json.key("format").string("gpuwork");
      json.key("format_version").integer(kReportVersion);
      write_document_members(json, run);
      write_summary(json.key("summary"), summary);
      write_timeline(json.key("timeline"), run.timeline);
    });
    json.finish();
  });
}

}  // namespace gpuwork
