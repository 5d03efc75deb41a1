#include "reports/journal/binary.hpp"

#include <dwarf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "reports/base/kernel_name.hpp"
#include "reports/journal/demangle.hpp"
#include "reports/journal/file_stamp.hpp"
#include "reports/model/library_code.hpp"

namespace gpuwork::journal {
namespace {

constexpr int kDeepestScope = 200;
constexpr std::size_t kFunctionNameWidth = 120;

uLong checksum_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  uLong sum = 0;
  for (std::array<char, 1 << 16> piece{}; file.read(piece.data(), piece.size()).gcount() > 0;)
    sum = crc32_z(sum, reinterpret_cast<Bytef*>(piece.data()), file.gcount());
  return sum;
}

/// The file that the binary names beside itself, or the system's for its build id. libdw's own search would also ask
/// the servers in DEBUGINFOD_URLS.
int find_debug_file(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* binary,
                    const char* link, GElf_Word checksum, char** found) {
  const auto beside = std::filesystem::path(name).replace_filename(link != nullptr ? link : "");
  if (!stamp_of_file(beside).empty() && checksum_of_file(beside) == checksum)
    return open(beside.c_str(), O_RDONLY | O_CLOEXEC);
  return dwfl_build_id_find_debuginfo(module, data, name, base, binary, link, checksum, found);
}

constexpr Dwfl_Callbacks kLocalFiles{.find_debuginfo = find_debug_file,
                                     .section_address = dwfl_offline_section_address};

std::string function_name(const char* symbol) {
  return symbol == nullptr ? "" : short_kernel_name(demangled(symbol), kFunctionNameWidth);
}

auto* covering(auto& things, Dwarf_Addr address) {
  const auto next = things.upper_bound(address);
  return next != things.begin() && address < std::prev(next)->second.first ? &std::prev(next)->second.second : nullptr;
}

/// The linker leaves the ranges of functions that it has dropped at address 0.
void add_ranges(Dwarf_Die die, auto& things) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    if (start != 0) things[start] = {end, die};
  }
}

void each_child(Dwarf_Die die, const auto& visit) {
  for (int end = dwarf_child(&die, &die); end == 0; end = dwarf_siblingof(&die, &die)) visit(die);
}

const char* text_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

Dwarf_Word number_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

std::string name_of_function(Dwarf_Die& die) {
  const char* linked = text_attribute(die, DW_AT_linkage_name);
  const char* plain = text_attribute(die, DW_AT_name);
  return linked != nullptr ? function_name(linked) : plain != nullptr ? plain : "";
}

/// The function, and those that are inlined in it at that address.
std::vector<Dwarf_Die> inlined_at(Dwarf_Die scope, Dwarf_Addr address) {
  std::vector<Dwarf_Die> functions{scope};
  bool found = true;
  for (int depth = 0; depth < kDeepestScope && std::exchange(found, false); ++depth) {
    each_child(scope, [&](Dwarf_Die& child) {
      if (found || dwarf_haspc(&child, address) != 1) return;
      found = true;
      scope = child;
      if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) functions.push_back(child);
    });
  }
  return functions;
}

Frame source_frame(Dwarf_Die& unit, const char* file, Dwarf_Word line, std::string function) {
  const char* folder = text_attribute(unit, DW_AT_comp_dir);
  const auto path = std::filesystem::path(folder != nullptr ? folder : "") / (file != nullptr ? file : "");
  Frame frame{path.lexically_normal(), static_cast<std::int64_t>(std::min<Dwarf_Word>(line, INT32_MAX)),
              std::move(function)};
  frame.library = is_library_file(frame.file);
  return frame;
}

}  // namespace

Binary::Binary(std::string path, std::string_view stamp) : path_(std::move(path)), library_(is_library_file(path_)) {
  if (stamp.empty() || stamp_of_file(path_) != stamp) return;
  session_.reset(dwfl_begin(&kLocalFiles));
  module_ = dwfl_report_elf(session_.get(), path_.c_str(), path_.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ == nullptr) return;
  index_symbols();
  index_units();
}

// libdw would search all symbols for each address, and PyTorch's libraries have hundreds of thousands.
void Binary::index_symbols() {
  for (int i = dwfl_module_getsymtab(module_); i-- > 0;) {
    GElf_Sym symbol{};
    GElf_Addr start = 0;
    const char* name = dwfl_module_getsym_info(module_, i, &symbol, &start, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
      symbols_.try_emplace(start, start + symbol.st_size, name);
  }
}

// Clang writes no table of the units' addresses.
void Binary::index_units() {
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias_)) != nullptr;)
    add_ranges(*unit, units_);
}

// NOLINTNEXTLINE(misc-no-recursion): its depth is bounded.
void Binary::index_functions(Dwarf_Die scope, int depth) {
  if (dwarf_tag(&scope) == DW_TAG_subprogram) add_ranges(scope, functions_);
  // NOLINTNEXTLINE(misc-no-recursion)
  if (depth < kDeepestScope) each_child(scope, [&](Dwarf_Die& child) { index_functions(child, depth + 1); });
}

std::string Binary::symbol_at(Dwarf_Addr address) {
  const char* const* symbol = covering(symbols_, address);
  return symbol != nullptr ? function_name(*symbol) : fmt::format("{:#x}", address);
}

std::vector<Frame> Binary::source_frames_at(Dwarf_Addr address) {
  Dwarf_Die* unit = covering(units_, address);
  if (unit == nullptr) return {};
  if (std::ranges::count(indexed_units_, unit->addr) == 0) {
    indexed_units_.push_back(unit->addr);
    index_functions(*unit, 0);
  }
  const Dwarf_Die* function = covering(functions_, address);
  Dwarf_Line* row = dwarf_getsrc_die(unit, address);
  Dwarf_Files* files = nullptr;
  int line = 0;
  if (dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};
  // With -gsplit-dwarf or -gline-tables-only, there may be lines and no functions.
  if (function == nullptr)
    return {source_frame(*unit, dwarf_linesrc(row, nullptr, nullptr), line, symbol_at(address + bias_))};
  std::vector<Dwarf_Die> functions = inlined_at(*function, address);
  std::vector<Frame> frames;
  for (std::size_t i = 0; i + 1 < functions.size(); ++i) {
    Dwarf_Die& callee = functions[i + 1];
    frames.push_back(source_frame(*unit,
                                  dwarf_filesrc(files, number_attribute(callee, DW_AT_call_file), nullptr, nullptr),
                                  number_attribute(callee, DW_AT_call_line), name_of_function(functions[i])));
  }
  frames.push_back(source_frame(*unit, dwarf_linesrc(row, nullptr, nullptr), line, name_of_function(functions.back())));
  return frames;
}

std::vector<Frame> Binary::frames_at(Dwarf_Addr address) {
  if (std::vector<Frame> frames = source_frames_at(address - bias_); !frames.empty()) {
    for (Frame& frame : frames) frame.library = frame.library || library_;
    return frames;
  }
  Frame frame{.file = path_, .function = symbol_at(address)};
  frame.library = library_ || is_library_function(frame.function);
  return {frame};
}

}  // namespace gpuwork::journal
