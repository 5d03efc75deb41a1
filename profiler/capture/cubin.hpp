// Reads a cubin, the ELF file of a module's GPU code. What lies outside its bytes reads as zeroes or as empty.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reports/journal/records.hpp"

namespace gpuwork::capture {

template <class Entry>
Entry entry_at(std::string_view table, std::uint64_t index) {
  Entry entry{};
  if (index < table.size() / sizeof entry) std::memcpy(&entry, table.data() + index * sizeof entry, sizeof entry);
  return entry;
}

/// A DWARF line table in which each function has addresses of its own. In a cubin they all start at 0.
struct LineTable {
  std::string bytes;
  std::map<std::string, std::int64_t, std::less<>> starts;  ///< By mangled name.
  std::vector<journal::SubroutineCall> calls;
};

/// Does not own its bytes.
class Cubin {
 public:
  explicit Cubin(std::string_view bytes) : bytes_(bytes.starts_with(ELFMAG) ? bytes : "") {}

  [[nodiscard]] Elf64_Shdr section(std::uint64_t index) const;
  [[nodiscard]] Elf64_Shdr section_named(std::string_view name) const;
  [[nodiscard]] std::string_view content(const Elf64_Shdr& section) const;
  [[nodiscard]] Elf64_Sym symbol(std::uint64_t index) const { return entry_at<Elf64_Sym>(content(symbols_), index); }
  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const;

  /// From the function's first instruction to the end of its section.
  [[nodiscard]] std::string_view code_of(std::string_view function) const;
  /// Empty unless it was built with -lineinfo or -G.
  [[nodiscard]] LineTable line_table() const;

 private:
  [[nodiscard]] std::uint64_t symbol_count() const { return content(symbols_).size() / sizeof(Elf64_Sym); }

  std::string_view bytes_;
  Elf64_Ehdr header_ = entry_at<Elf64_Ehdr>(bytes_, 0);
  Elf64_Shdr symbols_ = section_named(".symtab");
};

}  // namespace gpuwork::capture
