#include "cli/complete.hpp"

#include <algorithm>

#include "cli/command.hpp"

namespace gpuwork::cli {
namespace {

/// "--output" of "-o,--output".
std::string long_name(const Option& option) { return option.names.substr(option.names.rfind(',') + 1); }

std::string complete_command(bool wants_option) {
  if (wants_option) return "--help\tList the commands\n--version\tPrint the version\n";
  std::string lines;
  for (const CommandEntry& entry : commands()) lines += std::string(entry.info.name) + '\t' + entry.info.summary + '\n';
  return lines;
}

}  // namespace

std::string completions(const std::vector<std::string>& words) {
  const bool wants_option = !words.empty() && words.back().starts_with('-');
  if (words.size() <= 1) return complete_command(wants_option);
  const auto entry =
      std::ranges::find_if(commands(), [&](const CommandEntry& each) { return words.front() == each.info.name; });
  if (entry == commands().end()) return "";
  std::string lines = wants_option ? "--help\tList the options, with examples\n" : "";
  const std::unique_ptr<Command> command = entry->make();
  for (const Option& option : command->options()) {
    if (wants_option && option.names.starts_with('-')) lines += long_name(option) + '\t' + option.help + '\n';
    if (wants_option || long_name(option) != words[words.size() - 2]) continue;
    for (const std::string& choice : option.choices) lines += choice + '\n';
  }
  return lines;
}

}  // namespace gpuwork::cli
