#include "reports/journal/gpu_lines.hpp"

#include <elfutils/libdw.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "reports/model/library_code.hpp"

namespace gpuwork::journal {
namespace {

constexpr std::size_t kDeepestInlining = 200;

/// libdw reads only ELF files.
std::string elf_around(std::string_view table) {
  struct Start {
    Elf64_Ehdr header;
    std::array<Elf64_Shdr, 3> sections;
    std::array<char, 16> names;
  };
  const Start start{{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                     .e_type = ET_EXEC,
                     .e_version = EV_CURRENT,
                     .e_shoff = offsetof(Start, sections),
                     .e_ehsize = sizeof(Elf64_Ehdr),
                     .e_shentsize = sizeof(Elf64_Shdr),
                     .e_shnum = 3,
                     .e_shstrndx = 1},
                    {{{},
                      {.sh_type = SHT_STRTAB, .sh_offset = offsetof(Start, names), .sh_size = sizeof start.names},
                      {.sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = sizeof start, .sh_size = table.size()}}},
                    {"\0.debug_line"}};
  return std::string(reinterpret_cast<const char*>(&start), sizeof start).append(table);
}

Frame frame_of(Dwarf_Line* row) {
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  dwarf_lineno(row, &line);
  Frame frame{std::filesystem::path(file != nullptr ? file : "").lexically_normal(), std::max(line, 0)};
  frame.library = is_library_file(frame.file);
  return frame;
}

}  // namespace

GpuLines::GpuLines(std::string_view table) {
  std::string image = elf_around(table);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(image.data(), image.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* lines = nullptr;
  std::size_t count = 0;
  for (Dwarf_Off at = 0; dwarf_next_lines(dwarf.get(), at, &at, &unit, nullptr, nullptr, &lines, &count) == 0;) {
    std::map<Dwarf_Line*, Index> positions;
    Index sequence = std::ssize(rows_);
    for (std::size_t i = 0; i < count; ++i) {
      Dwarf_Line* line = dwarf_onesrcline(lines, i);
      positions[line] = static_cast<Index>(i);
      const Index row = std::ssize(rows_);
      rows_.push_back({frame_of(line)});
      // NVIDIA's compiler counts the caller's row from the start of the function's sequence, but libdw from the
      // table's.
      if (const auto caller = positions.find(dwarf_linecontext(lines, line)); caller != positions.end()) {
        if (sequence + caller->second < row) rows_.back().caller = sequence + caller->second;
      }
      Dwarf_Addr address = 0;
      bool ends = false;
      dwarf_lineaddr(line, &address);
      dwarf_lineendsequence(line, &ends);
      starts_[address] = ends ? kNone : row;
      if (ends) sequence = row + 1;
    }
  }
}

void GpuLines::add(const SubroutineCall& call) {
  // One of the user's has a line where it starts. For sm_110, the compiler's have stray lines further in.
  if (const auto row = starts_.find(call.first); row != starts_.end() && row->second != kNone) return;
  Subroutine& called = subroutines_[call.first];
  called.end = call.end;
  called.calls.push_back(call.address);
}

const GpuLines::Subroutine* GpuLines::subroutine_at(std::uint64_t address) const {
  const auto next = subroutines_.upper_bound(address);
  return next != subroutines_.begin() && address < std::prev(next)->second.end ? &std::prev(next)->second : nullptr;
}

std::vector<Frame> GpuLines::frames_at(std::uint64_t address) const {
  const auto own_part = [](std::vector<Frame> frames) {
    while (frames.size() > 1 && frames.back().library) frames.pop_back();
    return frames;
  };
  if (subroutine_at(address) == nullptr) return listed_frames_at(address);
  std::set<const Subroutine*> seen;
  std::set<std::vector<Frame>> callers;
  for (std::vector pending{address}; !pending.empty() && callers.size() < 2;) {
    const std::uint64_t next = pending.back();
    pending.pop_back();
    const Subroutine* inside = subroutine_at(next);
    if (inside == nullptr) {
      callers.insert(own_part(listed_frames_at(next)));
    } else if (seen.insert(inside).second) {
      std::ranges::copy(inside->calls, std::back_inserter(pending));
    }
  }
  return callers.size() == 1 ? *callers.begin() : std::vector<Frame>{};
}

std::vector<Frame> GpuLines::listed_frames_at(std::uint64_t address) const {
  const auto next = starts_.upper_bound(address);
  std::vector<Frame> frames;
  Index row = next == starts_.begin() ? kNone : std::prev(next)->second;
  for (std::size_t depth = 0; row != kNone && depth < kDeepestInlining; row = rows_[row].caller, ++depth) {
    if (rows_[row].frame.line > 0) frames.push_back(rows_[row].frame);
  }
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace gpuwork::journal
