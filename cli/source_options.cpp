#include "cli/source_options.hpp"

#include <set>

#include "cli/print.hpp"
#include "reports/present/source_listings.hpp"

namespace gpuwork::cli {
namespace {

SourceFiles source_files_in(const std::vector<std::string>& roots) {
  return roots.empty() ? SourceFiles({"."}) : SourceFiles({roots.begin(), roots.end()});
}

}  // namespace

std::vector<Option> SourceOptions::after(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--embed-source", &embed_, "Put the source of the kernels that --source sampled into the HTML page"},
       {"--source-root", &roots_, "Read that source only from this folder (default: the current one)", "FOLDER"}});
  return options;
}

void SourceOptions::check(bool writes_page) const {
  if (!embed_ && !roots_.empty()) throw InputError("--source-root applies only with --embed-source");
  if (embed_ && !writes_page) throw InputError("--embed-source applies only to a whole page of --format html");
  if (embed_) source_files_in(roots_);
}

Result SourceOptions::added_to(Result result, const Summary& summary) const {
  if (!embed_) return result;
  SourceFiles files = source_files_in(roots_);
  std::vector<Listing> listings = source_listings(summary, files);
  if (listings.empty()) {
    print_warning(
        "--embed-source has no effect, because no kernel has sampled lines; build with -lineinfo, and "
        "measure with --source");
  }
  std::set<std::string_view> warned;
  for (const Listing& listing : listings) {
    for (const ListedFile& file : listing.files) {
      if (!file.fault.empty() && warned.insert(file.title).second) print_warning("--embed-source: " + file.fault);
    }
  }
  return with_listings(std::move(result), std::move(listings));
}

}  // namespace gpuwork::cli
