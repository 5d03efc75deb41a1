// What the shells' completion offers. The scripts in completion/ ask through `gpuwork --complete WORD...`.
#pragma once

#include <string>
#include <vector>

namespace gpuwork::cli {

/// `words` follow the program's name, up to the one at the cursor. Gives a line for each word that may stand there,
/// with its help after a tab; the shell picks those that fit. Gives nothing where a file or free text belongs.
std::string completions(const std::vector<std::string>& words);

}  // namespace gpuwork::cli
