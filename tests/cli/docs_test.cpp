// Runs the examples of the manual and of each --help.
//
// They meet a copy of the program without the parts that measure. So a command that needs a GPU has all its options
// checked and then exits 4, on any machine, and no list says which commands those are.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <thread>

#include "reports/base/join.hpp"
#include "reports/formats/load.hpp"
#include "reports/summary/report_writer.hpp"
#include "tests/cli/doc_examples.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

namespace fs = std::filesystem;

/// The first on the PATH that has pandas. apt installs it for the system's Python, which another may hide.
std::optional<std::string> python_with_pandas() {
  for (const std::string& python : lines_of(run_shell("bash -c 'type -ap python3'").out)) {
    if (run_shell(shell_word(python) + " -c 'import pandas'").status == 0) return python;
  }
  return std::nullopt;
}

std::vector<fs::path> manual_pages() {
  std::vector<fs::path> pages{source_file("README.md")};
  for (const auto& entry : fs::recursive_directory_iterator(source_file("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const std::string& line : lines_of(run_gpuwork({"--complete", ""}).out)) names.push_back(words_of(line).at(0));
  return names;
}

/// A recording from an H100, with one of its ranges under the name that an example asks for.
Run recording_with_range(const std::string& name) {
  Run run = load_run(source_file("tests/data/h100_copies.json.gz"));
  std::ranges::replace(run.timeline.names, std::string("copy_overlap/both_ways"), name);
  return run;
}

/// The files that the examples name.
void furnish(const fs::path& folder) {
  const auto place = [&](const fs::path& from, const std::string& name) {
    fs::create_directories((folder / name).parent_path());
    fs::copy(from, folder / name, fs::copy_options::recursive);
  };
  const auto write = [&](const Run& run, const std::string& name) { write_report(run, summarize(run), folder / name); };
  const auto short_suite = [](int number) {
    return source_file(fmt::format("tests/data/gate/one_gpu/0{}.json.gz", number));
  };
  place(built_file("bin/gpuwork"), "build/bin/gpuwork");
  for (const char* name : {"references", "build/share/gpuwork/references"}) place(source_file("references"), name);
  for (const char* name : {"gpu.json", "node.json"}) place(source_file("references/H100.json.gz"), name);
  for (const char* name : {"examples/reports", "nodes"}) place(source_file("examples/reports"), name);
  place(source_file("examples/recordings"), "examples/recordings");
  place(source_file("tests/data/journal_v1"), "run.json.journal");
  place(source_file("tests/data/journal_v1"), "job/watch.journal");
  write_file(folder / "job/watch.journal/totals.json", R"({"whole_job": [{"kernel_count": 1}]})");
  write(load_run(short_suite(1)), "base.json");
  write(load_run(short_suite(2)), "new.json");
  for (const int number : {1, 2}) {
    for (const char* name : {"base", "nightly"}) place(short_suite(number), fmt::format("{}/{}.json", name, number));
    place(short_suite(number + 2), fmt::format("new/{}.json", number));
  }
  write_file(folder / "budgets.json", R"({"budgets": [{"name": "*", "metric": "kernel_ns", "max": "1s"}]})");

  write(recording_with_range("step"), "run.json");
  Run rank = recording_with_range("ProfilerStep#10");
  rank.world_size = 2;
  for (const int number : {0, 1}) {
    rank.processes.at(0).rank = number;
    rank.devices.at(0).id = 2 + number;
    rank.devices.at(0).uuid = fmt::format("GPU-{}", number);
    write(rank, fmt::format("run.{}.json", number));
    place(folder / fmt::format("run.{}.json", number), fmt::format("ranks/{}.json", number));
  }
}

class Docs : public testing::Test {
 protected:
  Docs() {
    furnish(furnished_.path());
    for (const std::string& command : commands) helps[command] = run_gpuwork({command, "--help"}).out;
    helps["--help"] = run_gpuwork({"--help"}).out;
  }

  void add(const std::string& place, const std::vector<DocExample>& examples) {
    for (const DocExample& example : examples) {
      if (seen_.insert(example.text + example.output).second) examples_.emplace_back(place, example);
    }
  }

  /// On all cores, because under a sanitizer just starting the program takes long.
  void check_all() {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(std::max(std::thread::hardware_concurrency(), 1U));
    for (std::future<void>& worker : workers) {
      worker = std::async(std::launch::async, [&] {
        for (std::size_t i = 0; (i = next++) < examples_.size();) check(examples_[i].first, examples_[i].second);
      });
    }
    for (std::future<void>& worker : workers) worker.get();
  }

  std::vector<std::string> commands = command_names();
  std::map<std::string, std::string> helps;
  std::atomic<int> ran = 0, needed_gpu = 0, snippets_ran = 0;

 private:
  void check(const std::string& place, const DocExample& example) {
    SCOPED_TRACE(place + ": " + example.text);
    switch (example.kind) {
      case DocExample::Kind::command:
        return check_command(example.text, example.output);
      case DocExample::Kind::mention:
        return check_mention(words_of(example.text));
      case DocExample::Kind::budgets:
        return check_command(
            "echo " + shell_word(example.text) + " | gpuwork check examples/reports/h100_a.json --budget -", "");
      case DocExample::Kind::python:
        return check_python(example.text);
      case DocExample::Kind::script:
        EXPECT_TRUE(fs::exists(source_file(example.text)));
    }
  }

  void check_command(const std::string& command, const std::string& shown) {
    const TempDir folder;
    fs::copy(furnished_.path(), folder.path(), fs::copy_options::recursive | fs::copy_options::create_hard_links);
    const std::vector<std::string> words = words_of(command);
    // Listing the workloads needs their program, but no GPU.
    const bool lists = std::ranges::count(words, "--list") > 0 && fs::exists(built_file("bin/gpuwork-workloads"));
    const Outcome outcome =
        run_shell(fmt::format("cd {}; PATH={}:$PATH bash -o pipefail -c {}", shell_word(folder.path()),
                              shell_word(lists ? built_file("bin") : folder / "build/bin"), shell_word(command)));
    const std::string all = outcome.out + outcome.err;
    if (outcome.status == 4 && !lists && all.find(" is missing") != std::string::npos) {
      ++needed_gpu;
      return;
    }
    ++ran;
    const bool across_models = command.find("H100") != std::string::npos && command.find("H200") != std::string::npos;
    EXPECT_EQ(outcome.status, across_models ? 3 : 0) << all;
    const auto is_written = [&](const std::string& word) {
      return fs::is_regular_file(folder / word) && fs::hard_link_count(folder / word) == 1 &&
             !fs::is_empty(folder / word);
    };
    EXPECT_TRUE(!outcome.out.empty() || std::ranges::any_of(words, is_written)) << "no output";
    for (const std::string& line : lines_of(shown))
      EXPECT_NE(all.find(line), std::string::npos) << line << " in:\n" << all;
  }

  void check_mention(const std::vector<std::string>& words) {
    if (words.at(1) == "--version") return check_command("gpuwork --version", "");
    ASSERT_TRUE(helps.contains(words[1])) << "no such command";
    const std::string& help = helps.at(words[1]);
    for (std::size_t i = 2; i < words.size() && words[i] != "--"; ++i) {
      if (!words[i].starts_with('-') || words[i] == "-") continue;
      const std::string flag = words[i].substr(0, words[i].find('='));
      const auto listed = [&](const char* end) { return help.find(flag + end) != std::string::npos; };
      EXPECT_TRUE(listed(" ") || listed(",")) << flag << " is not in --help";
      if (i + 1 == words.size() || words[i + 1].front() < 'a') continue;
      const std::vector<std::string> choices = lines_of(run_gpuwork({"--complete", words[1], flag, ""}).out);
      EXPECT_TRUE(choices.empty() || std::ranges::count(choices, words[i + 1]) > 0) << join(choices, ", ");
    }
  }

  /// A snippet that imports nothing is a part of the reader's own program, and is only compiled. So is one that
  /// imports gpuwork or queries its Parquet, which tests/python runs if it needs no GPU.
  void check_python(const std::string& snippet) {
    if (!python_) FAIL() << "no python3 on the PATH has pandas; scripts/test installs it";
    const bool whole = snippet.starts_with("import ") && snippet.find("import gpuwork") == std::string::npos &&
                       snippet.find("job/operations") == std::string::npos;
    const std::string program = whole ? snippet : "import sys; compile(sys.argv[1], 'snippet', 'exec')";
    const Outcome outcome = run_shell(fmt::format("cd {}; {} -c {} {}", shell_word(furnished_.path()),
                                                  shell_word(*python_), shell_word(program), shell_word(snippet)));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    if (!whole) return;
    ++snippets_ran;
    EXPECT_NE(outcome.out, "");
  }

  std::optional<std::string> python_ = python_with_pandas();
  TempDir furnished_;
  std::set<std::string> seen_;
  std::vector<std::pair<std::string, DocExample>> examples_;
};

TEST_F(Docs, TheExamplesOfEachPageAndEachHelpWork) {
  for (const fs::path& page : manual_pages()) add(page, examples_in_markdown(read_file(page), commands));
  for (const auto& [command, help] : helps) {
    const std::string examples = help.substr(std::min(help.find("\nExamples:\n"), help.size()));
    EXPECT_NE(examples.find(command == "--help" ? "gpuwork " : "gpuwork " + command), std::string::npos)
        << command << " has no example";
    add("the help of " + command, examples_in_shell(examples));
  }
  check_all();
  fmt::print("{} commands ran, and {} stopped for want of a GPU\n", ran.load(), needed_gpu.load());
  EXPECT_GE(ran.load(), 20);
  EXPECT_GE(needed_gpu.load(), 10);
  EXPECT_GE(snippets_ran.load(), 1);
}

TEST(DocLinks, LeadToAFileAndAHeading) {
  int links = 0;
  for (const fs::path& page : manual_pages()) {
    for (const std::string& link : links_in_markdown(read_file(page))) {
      SCOPED_TRACE(page.string() + ": " + link);
      ++links;
      const std::size_t hash = link.find('#');
      const fs::path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      ASSERT_TRUE(fs::exists(target));
      if (hash == std::string::npos) continue;
      EXPECT_EQ(std::ranges::count(anchors_in_markdown(read_file(target)), link.substr(hash + 1)), 1);
    }
  }
  EXPECT_GE(links, 50);
}

TEST(DocExamples, AreFoundInBlocksAndSentences) {
  const std::string page =
      "Try `gpuwork show\nrun.json`, `gpuwork check FILE --budget b.json` or `show --all`, but not `ls -l`.\n"
      "```sh\nmkdir d && srun -N 2 \\\n  gpuwork bench  # all\nzcat a.gz | jq .\nscripts/run\n```\n"
      "```console\n$ build/bin/gpuwork doctor\nfine\n```\n";
  std::vector<std::string> found;
  for (const auto& [kind, text, output] : examples_in_markdown(page, {"show"})) {
    found.push_back(fmt::format("{} {}>{}", static_cast<int>(kind), text, output));
  }
  EXPECT_EQ(found, (std::vector<std::string>{"0 gpuwork show run.json>", "1 gpuwork check FILE --budget b.json>",
                                             "1 gpuwork show --all>", "0 gpuwork bench>", "0 zcat a.gz | jq .>",
                                             "2 scripts/run>", "0 gpuwork doctor>fine\n"}));
}

}  // namespace
}  // namespace gpuwork::test
