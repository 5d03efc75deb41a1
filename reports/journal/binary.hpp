// Names the addresses of a program or a shared library, from its debug information or else its symbols.
#pragma once

#include <elfutils/libdwfl.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork::journal {

class Binary {
 public:
  /// A file that is missing, or whose stamp is another, is not read.
  Binary(std::string path, std::string_view stamp);

  [[nodiscard]] bool is_read() const { return module_ != nullptr; }
  /// Outermost first, with one more frame for each function that was inlined. Never empty.
  std::vector<Frame> frames_at(Dwarf_Addr address);

 private:
  /// Things that cover ranges of addresses, by where those start.
  template <class Thing>
  using Covering = std::map<Dwarf_Addr, std::pair<Dwarf_Addr, Thing>>;

  void index_symbols();
  void index_units();
  void index_functions(Dwarf_Die scope, int depth);
  std::string symbol_at(Dwarf_Addr address);
  std::vector<Frame> source_frames_at(Dwarf_Addr address);

  std::string path_;
  bool library_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
  Dwarf_Addr bias_ = 0;
  Covering<const char*> symbols_;
  Covering<Dwarf_Die> units_, functions_;
  std::vector<void*> indexed_units_;
};

}  // namespace gpuwork::journal
