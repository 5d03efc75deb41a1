// A kernel's name as reports hold it.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace gpuwork::journal {

inline std::string demangled(std::string_view name) {
  std::string text(name);
  if (!name.starts_with("_Z")) return text;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  return plain ? plain.get() : text;
}

}  // namespace gpuwork::journal
