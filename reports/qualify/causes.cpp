#include "reports/qualify/causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

namespace count = instruction_count;

/// A cause keeps a unit busy for at least this share of the kernel's time, and as much could be gained.
constexpr double kLeastCauseShare = 0.2;
/// Beside a cause's worst line, others are named if they have this part of it.
constexpr double kLeastLinePart = 0.2;
constexpr double kLanes = 32;
/// A pass through shared memory moves as much as this many sectors.
constexpr double kSectorsPerWavefront = 4;

/// What the instructions of a line did wrong in one way.
struct Waste {
  double avoidable = 0;  ///< In the cause's own unit.
  double warps = 0;      ///< How often they ran.
  double other = 0;      ///< A second figure for the evidence.
};

using WasteByLine = std::map<SourcePlace, Waste>;

double part_of(double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0; }

double count_of(const Instruction& instruction, const char* name) { return static_cast<double>(instruction[name]); }

double excess_of(const Instruction& instruction, const char* done, const char* ideal) {
  return std::max(count_of(instruction, done) - count_of(instruction, ideal), 0.0);
}

double avoidable_in(const WasteByLine& lines) {
  double sum = 0;
  for (const Waste& waste : std::views::values(lines)) sum += waste.avoidable;
  return sum;
}

/// "32", "4.5"
std::string figure_text(double value) {
  return std::abs(value - std::round(value)) < 0.05 ? format_count(std::llround(value)) : format_number(value);
}

/// `other` is what would have done.
std::string access_evidence(const Waste& waste, std::string_view verb, std::string_view units) {
  const double warps = std::max(waste.warps, 1.0);
  return fmt::format("a warp's access {} {} {} where {} would do", verb,
                     figure_text((waste.avoidable + waste.other) / warps), units, figure_text(waste.other / warps));
}

/// The atomic on shared memory that the instruction at `position` repeats until it succeeds, or null. Such a loop ends
/// in the atomic, a comparison and a branch.
const Instruction* retried_by(const CodeProfile& code, std::size_t position) {
  const Instruction& branch = code.instructions[position];
  if (position < 2 || branch[count::kDivergentBranches] == 0 || branch[count::kWarps] == 0) return nullptr;
  const Instruction& atomic = code.instructions[position - 2];
  const bool in_one_loop = atomic[count::kWarps] == branch[count::kWarps] && atomic.place == branch.place;
  return atomic[count::kSharedAtomics] > 0 && in_one_loop ? &atomic : nullptr;
}

class CauseFinder {
 public:
  CauseFinder(const KernelCounters& counted, const CodeBoundary& boundary) : counted_(counted), boundary_(boundary) {}

  std::vector<KernelCause> find() {
    find_uncoalesced();
    find_local_memory();
    find_bank_conflicts();
    find_contended_global_atomics();
    find_contended_shared_atomics();
    find_fp64();
    find_divergence();
    std::ranges::stable_sort(causes_, std::greater{}, &KernelCause::share);
    return std::move(causes_);
  }

 private:
  [[nodiscard]] double value(const char* name) const { return counter_in(counted_.values, name).value_or(0); }
  [[nodiscard]] double busy(const char* percent) const { return part_of(value(percent), 100); }

  [[nodiscard]] double total(const char* name) const {
    double sum = 0;
    for (const CodeProfile& code : counted_.code) {
      for (const Instruction& instruction : code.instructions) sum += count_of(instruction, name);
    }
    return sum;
  }

  /// `waste_of` gives an instruction's avoidable work, and its second figure.
  [[nodiscard]] WasteByLine by_line(const auto& waste_of) const {
    WasteByLine lines;
    for (const CodeProfile& code : counted_.code) {
      for (const Instruction& instruction : code.instructions) {
        const std::pair<double, double> waste = waste_of(instruction);
        if (waste.first <= 0) continue;
        Waste& line = lines[place_in_source(code, instruction, boundary_)];
        line = {line.avoidable + waste.first, line.warps + count_of(instruction, count::kWarps),
                line.other + waste.second};
      }
    }
    return lines;
  }

  [[nodiscard]] double arithmetic_load() const {
    using namespace counter;
    return std::max({busy(kFmaPercent), busy(kFp64Percent), busy(kTensorPercent), busy(kXuPercent)});
  }

  /// `load` is the share of the time in which a unit does the avoidable work, and `rest` the highest load that stays.
  void add(SlowCause cause, const WasteByLine& lines, double load, double rest, const auto& evidence_of) {
    if (std::min(load, 1 - rest) < kLeastCauseShare) return;
    const double all = avoidable_in(lines);
    double worst = 0;
    for (const Waste& waste : std::views::values(lines)) worst = std::max(worst, waste.avoidable);
    std::size_t instructions = 0;
    for (const auto& [where, waste] : lines) {
      if (waste.avoidable < std::min(worst, kLeastLinePart * all)) continue;
      // An unrolled loop has many equal instructions, and without lines the first stands for them.
      if (!where.line && instructions++ > 0) continue;
      causes_.push_back({cause, where, load * (where.line ? waste.avoidable / all : 1), 1 - rest, evidence_of(waste)});
    }
  }

  /// Avoidable sectors burden a cache or the memory only as far as more pass there than the kernel needs.
  void add_traffic(SlowCause cause, const WasteByLine& lines, double needed, const auto& evidence_of) {
    const double avoidable = avoidable_in(lines);
    const auto part_at = [&](double passing) { return part_of(std::min(avoidable, passing - needed), passing); };
    const double in_l1 = part_of(avoidable, total(count::kSectors) + total(count::kLocalSectors) +
                                                kSectorsPerWavefront * total(count::kWavefronts));
    const double in_memory = part_at(value(counter::kBytes) / counter::kSectorBytes);
    const double memory = busy(counter::kMemoryPercent);
    add(cause, lines,
        std::max({busy(counter::kL1Percent) * in_l1, busy(counter::kL2Percent) * part_at(value(counter::kL2Sectors)),
                  memory * in_memory}),
        std::max(memory * (1 - in_memory), arithmetic_load()), evidence_of);
  }

  void find_uncoalesced() {
    const WasteByLine lines = by_line([](const Instruction& each) {
      return std::pair(excess_of(each, count::kSectors, count::kIdealSectors), count_of(each, count::kIdealSectors));
    });
    add_traffic(SlowCause::uncoalesced, lines, total(count::kIdealSectors) + total(count::kLocalSectors),
                [](const Waste& waste) { return access_evidence(waste, "touches", "sectors of 32 bytes"); });
  }

  void find_local_memory() {
    const WasteByLine lines =
        by_line([](const Instruction& each) { return std::pair(count_of(each, count::kLocalSectors), 0.0); });
    const double global = total(count::kSectors);
    add_traffic(SlowCause::local_memory, lines, global, [&](const Waste& waste) {
      const auto bytes = [](double sectors) {
        return format_bytes(std::llround(std::min(sectors, 1e15) * counter::kSectorBytes));
      };
      return fmt::format("it moves {} in a launch, against {} of global memory in the whole kernel",
                         bytes(waste.avoidable), bytes(global));
    });
  }

  void add_shared(SlowCause cause, const WasteByLine& lines, const auto& evidence_of) {
    add(cause, lines, busy(counter::kSharedPercent) * part_of(avoidable_in(lines), total(count::kWavefronts)),
        std::max(busy(counter::kMemoryPercent), arithmetic_load()), evidence_of);
  }

  [[nodiscard]] WasteByLine extra_wavefronts(bool of_atomics) const {
    return by_line([&](const Instruction& each) {
      const bool chosen = (each[count::kSharedAtomics] > 0) == of_atomics;
      return std::pair(chosen ? excess_of(each, count::kWavefronts, count::kIdealWavefronts) : 0,
                       count_of(each, count::kIdealWavefronts));
    });
  }

  void find_bank_conflicts() {
    add_shared(SlowCause::bank_conflict, extra_wavefronts(false),
               [](const Waste& waste) { return access_evidence(waste, "takes", "passes"); });
  }

  // An atomic on integers takes a pass for each thread with the same address. One on floats is a loop that tries again.
  void find_contended_shared_atomics() {
    WasteByLine lines = extra_wavefronts(true);
    for (const CodeProfile& code : counted_.code) {
      for (std::size_t i = 0; i < code.instructions.size(); ++i) {
        const Instruction* atomic = retried_by(code, i);
        if (atomic == nullptr) continue;
        const double tries = count_of(*atomic, count::kWarps);
        const double failed = std::min(count_of(code.instructions[i], count::kDivergentBranches), tries);
        // Each try also reads the old value.
        const double passes = count_of(*atomic, count::kWavefronts) + tries;
        lines[place_in_source(code, *atomic, boundary_)] = {passes * failed / tries, tries - failed,
                                                            passes * (1 - failed / tries)};
      }
    }
    add_shared(SlowCause::atomic_contention, lines,
               [](const Waste& waste) { return "in shared memory " + access_evidence(waste, "takes", "passes"); });
  }

  // All atomics on one address go to one slice of L2, which is then busier than the mean.
  void find_contended_global_atomics() {
    const WasteByLine lines = by_line([](const Instruction& each) {
      return std::pair(each[count::kGlobalAtomics] > 0 ? count_of(each, count::kThreads) : 0, 0.0);
    });
    const double most = busy(counter::kAtomicPercent);
    const double mean =
        counted_.values.contains(counter::kMeanAtomicPercent) ? busy(counter::kMeanAtomicPercent) : most;
    add(SlowCause::atomic_contention, lines, most - mean, std::max(busy(counter::kMemoryPercent), arithmetic_load()),
        [&](const Waste& /*waste*/) {
          return fmt::format("atomics keep one slice of L2 busy for {} of the time, and the mean slice for {}",
                             format_percent(most), format_percent(mean));
        });
  }

  // A kernel that was written for FP64 converts little. So only the lines that convert are held against it.
  void find_fp64() {
    WasteByLine lines = by_line([](const Instruction& each) {
      const double conversions = count_of(each, count::kFp64Conversions);
      return std::pair(conversions + count_of(each, count::kFp64), conversions);
    });
    const double conversions = total(count::kFp64Conversions);
    std::erase_if(lines, [&](const auto& line) { return line.first.line ? line.second.other == 0 : conversions == 0; });
    const double load =
        std::max(busy(counter::kFp64Percent) * part_of(avoidable_in(lines) - conversions, total(count::kFp64)),
                 busy(counter::kXuPercent) * part_of(conversions, value(counter::kXuInstructions)));
    const double rest =
        std::max({busy(counter::kMemoryPercent), busy(counter::kFmaPercent), busy(counter::kTensorPercent)});
    const double warps = total(count::kWarps);
    add(SlowCause::fp64, lines, load, rest, [&](const Waste& waste) {
      return fmt::format(
          "{} of the kernel's instructions convert between float and double there, and {} compute in double",
          format_percent(part_of(waste.other, warps)), format_percent(part_of(waste.avoidable - waste.other, warps)));
    });
  }

  // The idle threads of an instruction are put down to the last branch before it that split a warp.
  void find_divergence() {
    WasteByLine lines;
    for (const CodeProfile& code : counted_.code) {
      const auto splits = [&](const Instruction& each) {
        return each[count::kDivergentBranches] > 0 && retried_by(code, &each - code.instructions.data()) == nullptr;
      };
      const auto first = std::ranges::find_if(code.instructions, splits);
      if (first == code.instructions.end()) continue;
      // A loop's branch stands at its end.
      Waste* line = &lines[place_in_source(code, *first, boundary_)];
      for (const Instruction& each : code.instructions) {
        const double warps = count_of(each, count::kWarps);
        const double idle = warps - count_of(each, count::kThreads) / kLanes;
        if (idle > 0) *line = {line->avoidable + idle, line->warps + warps};
        if (splits(each)) line = &lines[place_in_source(code, each, boundary_)];
      }
    }
    std::erase_if(lines, [](const auto& line) { return line.second.avoidable <= 0; });
    const double idle = part_of(avoidable_in(lines), total(count::kWarps));
    const double issue = busy(counter::kIssuePercent);
    add(SlowCause::divergence, lines, issue * idle, std::max(issue * (1 - idle), busy(counter::kMemoryPercent)),
        [](const Waste& waste) {
          return fmt::format("the code that it leads to runs with {} of a warp's 32 threads",
                             figure_text(kLanes * (1 - part_of(waste.avoidable, waste.warps))));
        });
  }

  const KernelCounters& counted_;
  const CodeBoundary& boundary_;
  std::vector<KernelCause> causes_;
};

}  // namespace

std::vector<KernelCause> find_causes(const KernelCounters& counted, const CodeBoundary& boundary) {
  return CauseFinder(counted, boundary).find();
}

}  // namespace gpuwork
