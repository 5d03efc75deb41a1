#include "reports/journal/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <ranges>
#include <sstream>

#include "reports/base/error.hpp"
#include "reports/base/file_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/journal/assembler.hpp"
#include "reports/journal/file_names.hpp"
#include "reports/journal/fragments.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

/// Calls `read` with the file, past its header, and when it was made; not if it ends inside the header.
void with_blocks(const JournalFile& file, auto&& read) {
  try {
    std::unique_ptr<std::istream> bytes;
    if (file.bytes) {
      bytes = std::make_unique<std::istringstream>(*file.bytes);
    } else {
      bytes = std::make_unique<std::ifstream>(file.path, std::ios::binary);
    }
    if (!*bytes) throw InputError(std::strerror(errno));
    if (const auto created = journal::read_file_header(*bytes)) read(*bytes, *created);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.path.string(), error.what()));
  }
}

bool needs_end(const fs::path& file) {
  const std::string name = file.filename();
  return !name.starts_with(journal::kReadingsStem) && !name.starts_with(journal::kCountersStem);
}

void account_for_end(Run& run, const fs::path& file, const journal::FileState& state) {
  const auto lose = [&](const char* cause, std::string_view what) {
    ++run.loss[cause];
    const std::string who = state.process == kNone ? file.filename().string()
                                                   : fmt::format("Process {} ({})", run.processes[state.process].pid,
                                                                 run.processes[state.process].program);
    run.warnings.push_back(fmt::format("{} {}: what it did after {} may be missing.", who, what,
                                       format_duration(static_cast<double>(state.last_time_ns))));
  };
  if (unpacked_extension(file) == journal::kFailedSuffix) {
    lose(loss::kWriteFailures, "could not write its journal (a full disk or a limit on file size)");
  } else if (state.blocks == journal::BlocksEnd::damaged) {
    lose(loss::kDamagedBlocks, "has a damaged block in its journal");
  } else if (state.ended || !needs_end(file)) {
    return;
  } else if (state.used_cuda || state.blocks == journal::BlocksEnd::cut) {
    lose(loss::kUnfinishedProcesses, "did not finish its journal (it crashed, was killed or still runs)");
  } else if (state.process == kNone) {
    ++run.loss[loss::kInterrupted];
    journal::add_warning(run, "gpuwork did not see the run to its end; processes that started later are missing.");
  }
}

/// A header has no checksum, but the file's name repeats its time.
void account_for_header(Run& run, const fs::path& file, journal::Time created) {
  if (journal::time_in_name(file).value_or(created).unix_ns == created.unix_ns) return;
  ++run.loss[loss::kDamagedBlocks];
  run.warnings.push_back(
      fmt::format("{} has a damaged header: its time is not the one in its name.", file.filename().string()));
}

/// `supervisor` is the state of a supervisor's file that is whole.
void account_for_files(Run& run, const journal::FileState& supervisor, const std::vector<fs::path>& files) {
  if (!supervisor.file_list) {
    if (std::ranges::any_of(files, journal::is_process_file)) return;
    ++run.loss[loss::kMissingFiles];
    run.warnings.emplace_back(
        "The journal has no file of a process: either one is missing, or the program never used CUDA.");
  } else if (const auto missing = journal::missing_files(*supervisor.file_list, files); !missing.empty()) {
    run.loss[loss::kMissingFiles] += std::ssize(missing);
    run.warnings.push_back(fmt::format("The journal lacks {} that it had when the run ended, such as {}.",
                                       counted(std::ssize(missing), "file"), missing.front()));
  }
}

/// A file, or the segments of one process by their numbers.
using Chain = std::multimap<std::int64_t, const JournalFile*>;

/// In the order of their first files.
std::vector<Chain> chains_of(const std::vector<const JournalFile*>& files) {
  std::vector<Chain> chains;
  std::map<std::string, std::size_t> of_process;
  for (const JournalFile* file : files) {
    const std::optional<journal::SegmentName> segment = journal::segment_in_name(file->path);
    const std::size_t position =
        segment ? of_process.try_emplace(segment->process, chains.size()).first->second : chains.size();
    chains.resize(std::max(chains.size(), position + 1));
    chains[position].emplace(segment ? segment->number : 0, file);
  }
  return chains;
}

journal::FileState add_chain(journal::Assembler& assembler, const Chain& chain) {
  Run& run = assembler.run();
  const JournalFile* last = chain.rbegin()->second;
  const journal::FileState state = assembler.add_records([&](journal::Sink& sink) {
    journal::FileDecoder decoder;
    journal::BlocksEnd end = journal::BlocksEnd::cut;
    for (const JournalFile* file : std::views::values(chain)) {
      end = journal::BlocksEnd::cut;
      with_blocks(*file, [&](std::istream& blocks, journal::Time created) {
        account_for_header(run, file->path, created);
        end = decoder.decode(blocks, sink);
      });
      const bool failed = unpacked_extension(file->path) == journal::kFailedSuffix;
      if (file == last || (end == journal::BlocksEnd::clean && !failed)) continue;
      ++run.loss[failed ? loss::kWriteFailures : loss::kDamagedBlocks];
      run.warnings.push_back(
          fmt::format("{} is cut or damaged, so a part of it is missing.", file->path.filename().string()));
    }
    return end;
  });
  if (const std::int64_t missing = chain.rbegin()->first - chain.begin()->first - (std::ssize(chain) - 1);
      missing > 0) {
    run.loss[loss::kMissingFiles] += std::min<std::int64_t>(missing, UINT32_MAX);
    run.warnings.push_back(
        fmt::format("The journal lacks {} before {}.", counted(missing, "segment"), last->path.filename().string()));
  }
  account_for_end(run, last->path, state);
  return state;
}

constexpr std::string_view
    kNeverUsedCuda =
        "The program never used CUDA, or it cleared CUDA_INJECTION64_PATH from its environment before it did.",
    kEmptyWindows = "No GPU work was launched inside a recording window; check the window's time or range.",
    kLaunchedNothing = "The program started CUDA but launched no kernel, copy or memset.";

void explain_emptiness(Run& run, bool used_cuda) {
  if (run.timeline.operations.size() > 0 || !run.benchmarks.empty() || !run.complete()) return;
  run.warnings.emplace_back(!used_cuda                     ? kNeverUsedCuda
                            : run.timeline.windows.empty() ? kLaunchedNothing
                                                           : kEmptyWindows);
}

void drop_empty_windows(std::vector<Window>& windows) {
  std::map<Index, int> per_process;
  for (const Window& window : windows) ++per_process[window.process];
  std::erase_if(windows, [&](const Window& window) {
    return window.start_ns == window.end_ns && per_process[window.process]-- > 1;
  });
}

}  // namespace

bool explains_an_empty_run(std::string_view warning) {
  return warning == kNeverUsedCuda || warning == kEmptyWindows || warning == kLaunchedNothing;
}

std::vector<fs::path> journal_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    const fs::path name = journal::original_name(file);
    if (name.extension() == journal::kFileSuffix && !name.string().starts_with('.')) files.push_back(file);
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  std::sort(files.begin(), files.end());
  return files;
}

Run read_journal_files(const std::vector<JournalFile>& files, journal::DocumentDecoder decode,
                       std::optional<journal::Time> origin) {
  std::vector<std::pair<std::int64_t, const JournalFile*>> by_age;
  for (const JournalFile& file : files) {
    by_age.emplace_back(INT64_MAX, &file);
    with_blocks(file, [&](std::istream&, journal::Time created) {
      by_age.back().first = journal::time_in_name(file.path).value_or(created).unix_ns;
    });
  }
  std::sort(by_age.begin(), by_age.end());

  const journal::Time oldest{by_age.empty() || by_age.front().first == INT64_MAX ? 0 : by_age.front().first};
  journal::Assembler assembler(origin.value_or(oldest), decode);
  // The supervisor's documents add to what the processes say.
  std::stable_partition(by_age.begin(), by_age.end(), [](const auto& entry) {
    return !entry.second->path.filename().native().starts_with(journal::kSupervisorStem);
  });
  bool used_cuda = false;
  const std::vector<fs::path> paths = transformed(files, &JournalFile::path);
  for (const Chain& chain : chains_of(transformed(by_age, [](const auto& entry) { return entry.second; }))) {
    const journal::FileState state = add_chain(assembler, chain);
    if (state.ended && state.process == kNone) account_for_files(assembler.run(), state, paths);
    used_cuda = used_cuda || state.used_cuda;
  }
  explain_emptiness(assembler.run(), used_cuda);
  Run run = assembler.finish();
  drop_empty_windows(run.timeline.windows);
  return run;
}

std::string row_running_at_end(const fs::path& file, journal::DocumentDecoder decode) {
  std::string row;
  with_blocks({file}, [&](std::istream& blocks, journal::Time created) {
    row = journal::Assembler(created, decode).add_file(blocks).running_row;
  });
  return row;
}

}  // namespace gpuwork
