// Tells the code of installed packages, the system and compilers from the user's own.
#pragma once

#include <string_view>

namespace gpuwork {

/// Of a Python file, a source file or a binary. Code that a compiler or a package has generated is a library's too.
bool is_library_file(std::string_view path);

/// Of a native function without a line, which may have been linked into the user's program.
bool is_library_function(std::string_view name);

}  // namespace gpuwork
