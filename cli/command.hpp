// How a command declares itself and its options. Only main.cpp includes the parser, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gpuwork::cli {

struct Option {
  /// "-o,--output" for a named option, "FILE" for a positional one.
  std::string names;
  /// A bool is a flag. A list is a named option that may be repeated, or all remaining positional arguments.
  /// The target's value before parsing is the default that `--help` shows.
  std::variant<bool*, int*, double*, std::string*, std::optional<int>*, std::optional<double>*,
               std::vector<std::string>*>
      target;
  std::string help;
  std::string value_name;
  std::vector<std::string> choices;
  bool required = false;
  /// The list is a program and its arguments: all that follows "--", word for word.
  bool is_program = false;
};

/// A command keeps its options' values as members. Errors are thrown; see reports/base/error.hpp.
class Command {
 public:
  virtual ~Command() = default;
  virtual std::vector<Option> options() = 0;
  /// Returns the exit code.
  virtual int run() = 0;
};

struct CommandInfo {
  const char* name;
  const char* summary;
  const char* examples;  ///< One command a line, for `--help`.
};

struct CommandEntry {
  CommandInfo info;
  std::unique_ptr<Command> (*make)();
};

inline std::vector<CommandEntry>& commands() {
  static std::vector<CommandEntry> all;
  return all;
}

/// A command's file defines one of these at namespace scope, and needs no line elsewhere.
template <class Type>
struct Registration {
  explicit Registration(CommandInfo info) noexcept {
    commands().push_back({info, []() -> std::unique_ptr<Command> { return std::make_unique<Type>(); }});
  }
};

}  // namespace gpuwork::cli
