// Parses the command line, runs the command, and turns errors into one line and an exit code.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <map>
#include <span>

#include "cli/command.hpp"
#include "reports/base/error.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/base/version.hpp"

namespace gpuwork::cli {
namespace {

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

void declare(CLI::App& app, const Option& option) {
  CLI::Option* declared = std::visit([&](auto* target) { return bind_option(app, option, target); }, option.target);
  declared->required(option.required && !option.is_program)->type_name(option.value_name);
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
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
  CLI::App app("Times CUDA workloads, records CUDA programs, and compares the results.", "gpuwork");
  app.set_version_flag("--version", fmt::format("gpuwork {}", version()));
  app.footer("Example:\n  gpuwork bench -o new.json && gpuwork compare base.json new.json");
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, std::unique_ptr<Command>> by_parser;
  std::optional<Option> program;
  for (const auto& [info, make] : commands()) {
    CLI::App* parser = app.add_subcommand(info.name, info.summary);
    parser->footer("Examples:\n  " + CLI::detail::join(CLI::detail::split(info.examples, '\n'), "\n  "));
    for (const Option& option : (by_parser[parser] = make())->options()) {
      declare(*parser, option);
      if (option.is_program && argc > 1 && std::string_view(argv[1]) == info.name) program = option;
    }
  }
  const std::span<char*> words(argv, argc);
  const auto own_end = program ? std::find(words.begin(), words.end(), std::string_view("--")) : words.end();
  try {
    app.parse(static_cast<int>(own_end - words.begin()), argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see --help)", error.what()));
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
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
