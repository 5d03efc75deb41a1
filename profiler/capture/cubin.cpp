#include "profiler/capture/cubin.hpp"

#include <algorithm>

namespace gpuwork::capture {
namespace {

std::string_view bytes_at(std::string_view bytes, std::uint64_t offset, std::uint64_t size = std::string_view::npos) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size);
}

std::string_view name_at(std::string_view names, std::uint64_t offset) {
  const std::string_view rest = bytes_at(names, offset);
  return rest.substr(0, rest.find('\0'));
}

/// NVIDIA does not document the encoding. A call holds its distance in one of two ways, before Hopper and since, and
/// counts if one of them leads to where a subroutine starts. A test holds that against every architecture.
void add_calls(std::string_view code, std::int64_t base, const std::map<std::int64_t, std::int64_t>& subroutines,
               std::vector<journal::SubroutineCall>& calls) {
  constexpr std::int64_t kInstructionBytes = 16;
  constexpr std::uint64_t kRelativeCall = 0x944;
  for (std::int64_t at = 0; at < std::ssize(code); at += kInstructionBytes) {
    const auto word = entry_at<std::uint64_t>(code.substr(at), 0);
    if ((word & 0xfffU) != kRelativeCall) continue;
    const std::int64_t high = static_cast<std::int32_t>(word >> 32U);
    const auto low = static_cast<std::int64_t>((word >> 16U) & 0xffU);
    for (const std::int64_t distance : {high / 4 * 1024 + low * 4, high}) {
      const auto called = subroutines.find(at + kInstructionBytes + distance);
      if (called == subroutines.end()) continue;
      calls.push_back({.address = base + at, .first = base + called->first, .end = base + called->second});
      break;
    }
  }
}

}  // namespace

Elf64_Shdr Cubin::section(std::uint64_t index) const {
  return entry_at<Elf64_Shdr>(bytes_at(bytes_, header_.e_shoff), index);
}

Elf64_Shdr Cubin::section_named(std::string_view name) const {
  const std::string_view names = content(section(header_.e_shstrndx));
  for (std::uint64_t i = 0; i < header_.e_shnum; ++i) {
    if (name_at(names, section(i).sh_name) == name) return section(i);
  }
  return {};
}

std::string_view Cubin::content(const Elf64_Shdr& section) const {
  return bytes_at(bytes_, section.sh_offset, section.sh_size);
}

std::string_view Cubin::name_of(const Elf64_Sym& symbol) const {
  return name_at(content(section(symbols_.sh_link)), symbol.st_name);
}

std::string_view Cubin::code_of(std::string_view function) const {
  for (std::uint64_t i = 0; i < symbol_count(); ++i) {
    const Elf64_Sym each = symbol(i);
    if (ELF64_ST_TYPE(each.st_info) == STT_FUNC && name_of(each) == function)
      return bytes_at(content(section(each.st_shndx)), each.st_value);
  }
  return {};
}

LineTable Cubin::line_table() const {
  LineTable table{std::string(content(section_named(".debug_line")))};
  if (table.bytes.size() < sizeof(std::uint64_t)) return {};
  std::map<std::uint64_t, Elf64_Rela> relocations;  // By their place in the table.
  const auto add = [&]<class Entry>(std::string_view entries, Entry /*type*/) {
    for (std::uint64_t i = 0; i < entries.size() / sizeof(Entry); ++i) {
      const auto entry = entry_at<Entry>(entries, i);
      if (entry.r_offset > table.bytes.size() - sizeof(std::uint64_t)) continue;
      auto addend = entry_at<std::int64_t>(bytes_at(table.bytes, entry.r_offset), 0);
      if constexpr (requires { entry.r_addend; }) addend = entry.r_addend;
      relocations[entry.r_offset] = {entry.r_offset, entry.r_info, addend};
    }
  };
  add(content(section_named(".rel.debug_line")), Elf64_Rel{});
  add(content(section_named(".rela.debug_line")), Elf64_Rela{});

  // The addresses rise through the table, so that a reader that sorts its rows keeps their order.
  std::map<Elf64_Section, std::uint64_t> bases;
  for (const auto& [offset, relocation] : relocations) {
    const Elf64_Sym target = symbol(ELF64_R_SYM(relocation.r_info));
    const std::uint64_t base = bases.try_emplace(target.st_shndx, (bases.size() + 1) << 32U).first->second;
    const std::uint64_t address = base + target.st_value + relocation.r_addend;
    std::memcpy(&table.bytes[offset], &address, sizeof address);
  }
  std::map<Elf64_Section, std::map<std::int64_t, std::int64_t>> subroutines;  // Their ends, by their starts.
  for (std::uint64_t i = 0; i < symbol_count(); ++i) {
    const Elf64_Sym each = symbol(i);
    if (ELF64_ST_TYPE(each.st_info) != STT_FUNC || !bases.contains(each.st_shndx)) continue;
    table.starts.emplace(name_of(each), bases[each.st_shndx] + each.st_value);
    const auto start = static_cast<std::uint32_t>(each.st_value);
    if (start > 0) subroutines[each.st_shndx][start] = std::int64_t{start} + static_cast<std::uint32_t>(each.st_size);
  }
  for (const auto& [index, inside] : subroutines)
    add_calls(content(section(index)), static_cast<std::int64_t>(bases[index]), inside, table.calls);
  return table;
}

}  // namespace gpuwork::capture
