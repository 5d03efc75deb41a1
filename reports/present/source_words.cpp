#include "reports/present/source_words.hpp"

#include <fmt/core.h>

namespace gpuwork {

CauseWords words_of(SlowCause cause) {
  switch (cause) {
    case SlowCause::uncoalesced:
      return {"uncoalesced access",
              "Let neighbouring threads use neighbouring addresses, or pass the data through shared memory."};
    case SlowCause::bank_conflict:
      return {"bank conflicts", "Pad the rows of the shared array by one element, or swizzle its columns."};
    case SlowCause::fp64:
      return {"floats computed as doubles",
              "Unless you need the precision, write constants as 0.5f and call functions such as powf."};
    case SlowCause::atomic_contention:
      return {"contended atomics", "Reduce within the warp or the block first, or spread the addresses."};
    case SlowCause::local_memory:
      return {"local memory",
              "Index arrays by constants, so that they stay in registers. If `nvcc -Xptxas -v` shows spills, keep "
              "fewer values alive or allow more registers."};
    case SlowCause::divergence:
      return {"a divergent branch", "Arrange the work so that the threads of a warp take the same path."};
  }
  return {"", ""};
}

std::string stall_words(const std::string& reason) {
  static const std::map<std::string_view, const char*> words{
      {"barrier", "other warps, at a barrier"},
      {"branch_resolving", "a branch's target"},
      {"dispatch_stall", "the dispatcher"},
      {"drain", "its stores, at the exit"},
      {"gmma", "tensor cores"},
      {"imc_miss", "constants"},
      {"lg_throttle", "the queue to global and local memory"},
      {"long_scoreboard", "global or local memory"},
      {"math_pipe_throttle", "a busy arithmetic pipe"},
      {"membar", "a memory fence"},
      {"mio_throttle", "the queue to shared memory and special functions"},
      {"no_instructions", "its code to be fetched"},
      {"not_selected", "its turn among ready warps"},
      {"selected", "nothing: it runs"},
      {"short_scoreboard", "shared memory or a special function"},
      {"sleeping", "a sleep"},
      {"tex_throttle", "the queue to the texture unit"},
      {"wait", "an arithmetic result"}};
  const auto found = words.find(reason);
  return found == words.end() ? reason : found->second;
}

std::string place_words(const SourcePlace& where, const PathTails& tails) {
  if (where.line) return fmt::format("{}:{}", tails(where.file), *where.line);
  return fmt::format("offset {:#x}", where.offset.value_or(0));
}

}  // namespace gpuwork
