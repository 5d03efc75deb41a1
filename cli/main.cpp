// Parses the command line, runs the command, and turns errors into one line and an exit code.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <map>
#include <span>

#include "cli/command.hpp"
#include "cli/complete.hpp"
#include "cli/print.hpp"
#include "reports/base/error.hpp"
#include "reports/base/join.hpp"
#include "reports/base/nearest.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/base/version.hpp"
#include "reports/formats/load.hpp"
#include "reports/render/layout.hpp"

namespace gpuwork::cli {
namespace {

constexpr const char* kFirstExamples =
    "gpuwork bench -o new.json && gpuwork compare base.json new.json\n"
    "gpuwork record -o run.json -- python train.py && gpuwork show run.json";

CLI::Option* bind_option(CLI::App& app, const Option& option, bool* flag) {
  return app.add_flag(option.names, *flag, option.help);
}

CLI::Option* bind_option(CLI::App& app, const Option& option, std::vector<std::string>* list) {
  return app.add_option(option.names, *list, option.help)->allow_extra_args(!option.names.starts_with('-'));
}

template <class Value>
CLI::Option* bind_option(CLI::App& app, const Option& option, std::optional<Value>* value) {
  return app.add_option_function<Value>(
      option.names, [value](const Value& given) { *value = given; }, option.help);
}

template <class Value>
CLI::Option* bind_option(CLI::App& app, const Option& option, Value* value) {
  return app.add_option(option.names, *value, option.help)->capture_default_str();
}

/// Few choices stand in the place of the value's name, and many below the help.
void declare(CLI::App& app, const Option& option) {
  constexpr std::size_t kWidestChoices = 64;
  CLI::Option* declared = std::visit([&](auto* target) { return bind_option(app, option, target); }, option.target);
  declared->required(option.required && !option.is_program)->type_name(option.value_name);
  if (option.choices.empty()) return;
  declared->check(CLI::IsMember(option.choices).description(""));
  if (const std::string choices = join(option.choices, ","); choices.size() <= kWidestChoices) {
    declared->type_name("{" + choices + "}");
  } else {
    declared->description(option.help + ":\n" + join(wrap_text(join(option.choices, ", "), kWidestChoices), "\n"));
  }
}

/// Not the parser's footer, which its newer versions wrap like prose.
std::string examples_text(const char* examples) {
  return "Examples:\n  " + join(CLI::detail::split(examples, '\n'), "\n  ") + '\n';
}

/// Null for an option. Throws InputError for a word that is no command.
const CommandInfo* command_named(std::string_view name) {
  if (name.starts_with('-')) return nullptr;
  std::vector<std::string> names;
  for (const CommandEntry& entry : commands()) {
    if (name == names.emplace_back(entry.info.name)) return &entry.info;
  }
  throw InputError(
      fmt::format("there is no command '{}' (see --help){}", name, did_you_mean(nearest_word(name, names))));
}

/// The parser must not see a program's arguments: it would take flags for its own, and split "[1,2]" into a list.
void hand_over_program(const Option& option, std::span<char*> words) {
  auto& program = *std::get<std::vector<std::string>*>(option.target);
  if (!program.empty() || (option.required && words.empty())) {
    throw InputError("put the program and its arguments last, after -- (see --help)");
  }
  program.assign(words.begin(), words.end());
}

int run_command_line(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    print(stdout, completions({argv + 2, argv + argc}));
    return kExitOk;
  }
  // For the Python package, which converts a job file by file. A name may hold any byte but 0.
  if (argc > 1 && std::string_view(argv[1]) == "--inputs") {
    for (const auto& input : run_inputs_of({argv + 2, argv + argc})) print(stdout, input.native() + '\0');
    return kExitOk;
  }
  const CommandInfo* named = argc > 1 ? command_named(argv[1]) : nullptr;
  CLI::App app("Times CUDA workloads, records CUDA programs, and compares the results.", "gpuwork");
  app.set_version_flag("--version", fmt::format("gpuwork {}", version()));
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, std::unique_ptr<Command>> by_parser;
  std::optional<Option> program;
  for (const auto& [info, make] : commands()) {
    CLI::App* parser = app.add_subcommand(info.name, info.summary);
    for (const Option& option : (by_parser[parser] = make())->options()) {
      declare(*parser, option);
      if (option.is_program && named == &info) program = option;
    }
  }
  const std::span<char*> words(argv, argc);
  const auto own_end = program ? std::find(words.begin(), words.end(), std::string_view("--")) : words.end();
  try {
    app.parse(static_cast<int>(own_end - words.begin()), argv);
  } catch (const CLI::CallForHelp&) {
    print(stdout, app.help() + examples_text(named != nullptr ? named->examples : kFirstExamples));
    return kExitOk;
  } catch (const CLI::Success& answer) {
    return app.exit(answer);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see --help)", error.what()));
  }
  if (app.get_subcommands().empty()) {
    print(stderr, app.help() + examples_text(kFirstExamples));
    return kExitUsage;
  }
  if (program) hand_over_program(*program, {own_end + (own_end == words.end() ? 0 : 1), words.end()});
  const int exit_code = by_parser.at(app.get_subcommands().front())->run();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw InputError("cannot write to standard output");
  return exit_code;
}

}  // namespace
}  // namespace gpuwork::cli

int main(int argc, char** argv) {
  try {
    return gpuwork::cli::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpuwork: %s\n", gpuwork::terminal_text(error.what()).c_str());
    const auto* known = dynamic_cast<const gpuwork::Error*>(&error);
    return known != nullptr ? known->exit_code() : gpuwork::kExitUsage;
  }
}
