#include "profiler/stacks/python_stacks.hpp"

#include <algorithm>
#include <filesystem>

#include "profiler/stacks/line_table.hpp"

namespace gpuwork::stacks {
namespace {

constexpr std::size_t kDeepestWalk = 10'000, kMostRemembered = 100'000, kLongestObject = 16 << 20;
constexpr int kTriesOfAMovingThread = 5;

// The same in all versions.
constexpr std::size_t kObjectType = 8, kObjectSize = 16, kStringState = 32, kBytesContent = 32;
constexpr std::size_t kFirstChunkBytes = 16 << 10, kChunkAlignment = 4096;
constexpr Address kReferenceTags = 3;
constexpr std::uint32_t kYields = 0x2a0;  // The flags of generators, coroutines and asynchronous generators.
/// Frames of later owners are the interpreter's own, and run no code of the program.
enum Owner : std::uint8_t { kThread, kGenerator, kFrameObject };

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32U;
}

std::size_t size_of(auto& memory, Address object) {
  return std::min(read(memory, object + kObjectSize), kLongestObject);
}

std::string_view content_of_bytes(auto& memory, Address object) {
  return memory.bytes(object + kBytesContent, size_of(memory, object));
}

struct Letters {
  std::string_view bytes;
  std::size_t width = 1;
};

Letters letters_of(auto& memory, const PythonLayout& layout, Address string) {
  const auto state = read<std::uint8_t>(memory, string + kStringState);
  const std::size_t width = std::clamp(state >> 2 & 7, 1, 4);
  const bool compact = (state & 0x20) != 0, ascii = (state & 0x40) != 0;
  const Address start = !compact ? read(memory, string + layout.compact_bytes)
                                 : string + (ascii ? layout.ascii_bytes : layout.compact_bytes);
  return {memory.bytes(start, width * size_of(memory, string)), width};
}

std::string utf8_of(Letters letters) {
  std::u32string text(letters.bytes.size() / letters.width, 0);
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::memcpy(&text[i], &letters.bytes[i * letters.width], letters.width);
    // Python keeps a byte of a path that is no UTF-8 as a surrogate.
    if ((text[i] >= 0xd800 && text[i] < 0xe000) || text[i] > 0x10ffff) text[i] = U'\ufffd';
  }
  return std::filesystem::path(text);
}

Address innermost_frame(const PythonLayout& layout, Address thread, const auto& follow) {
  const Address holder = layout.cframe == 0 ? thread : follow(thread + layout.cframe);
  return holder == 0 ? 0 : follow(holder + layout.current);
}

}  // namespace

// Code that is freed leaves its address to other code, often with the same addresses inside it. Only from 3.12 on has
// each a number of its own, which is 0 once the numbers are used up.
std::uint64_t PythonStacks::identity_of(auto& memory, Address code) const {
  const auto first_line = read<std::uint32_t>(memory, code + layout_.first_line);
  const std::uint64_t version = layout_.version == 0 ? 0 : read<std::uint32_t>(memory, code + layout_.version);
  if (version != 0) return version << 32U | first_line;
  const std::hash<std::string_view> hash;
  std::uint64_t identity = mixed(first_line, hash(content_of_bytes(memory, read(memory, code + layout_.line_table))));
  for (const std::size_t field : {layout_.file, layout_.name})
    identity = mixed(identity, hash(letters_of(memory, layout_, read(memory, code + field)).bytes));
  return identity;
}

bool PythonStacks::walk(auto& memory, Address innermost, const auto& follow) {
  sites_.clear();
  std::size_t depth = 0;
  for (Address frame = innermost; frame != 0; frame = follow(frame + layout_.previous)) {
    if (++depth > kDeepestWalk || memory.failed()) return false;
    const auto owner =
        layout_.owner == 0 ? std::uint8_t{kFrameObject} : read<std::uint8_t>(memory, frame + layout_.owner);
    if (owner > kFrameObject) continue;
    const Address code = follow(frame + layout_.code) & ~kReferenceTags;
    if (code == 0 || read(memory, code + kObjectType) != process_.interpreter.code_type) return false;
    const Address instruction = follow(frame + layout_.instruction);
    const auto offset = layout_.minor == 10 ? std::int64_t{2} * static_cast<std::int32_t>(instruction)
                                            : static_cast<std::int64_t>(instruction - code - layout_.code_bytes);
    sites_.push_back({frame, code, offset, owner, mixed(mixed(mixed(0, code), offset), identity_of(memory, code))});
  }
  return !memory.failed();
}

std::optional<FrameId> PythonStacks::name_site(auto& memory, const Site& site) {
  const auto field = [&](std::size_t offset) { return read(memory, site.code + offset); };
  const auto number = [&](std::size_t offset) { return std::int64_t{read<std::int32_t>(memory, site.code + offset)}; };
  if (layout_.first_traceable != 0) {
    if (site.owner != kGenerator && site.offset < 2 * number(layout_.first_traceable)) return std::nullopt;
    if (site.offset >= 2 * static_cast<std::int64_t>(size_of(memory, site.code))) return 0;
  }
  const std::int64_t first_line = number(layout_.first_line);
  PythonPlace place{
      utf8_of(letters_of(memory, layout_, field(layout_.file))),
      utf8_of(letters_of(memory, layout_, field(layout_.name))),
      line_of_instruction(layout_.minor, content_of_bytes(memory, field(layout_.line_table)), first_line, site.offset)};
  return memory.failed() ? 0 : process_.table.frame(std::move(place));
}

StackId PythonStacks::name_new_stack(auto& memory, StackId outer, std::uint64_t key) {
  if (stacks_.size() > kMostRemembered) stacks_ = {};
  if (frames_.size() > kMostRemembered) frames_.clear();
  std::vector<FrameId> frames;
  for (const Site& site : sites_) {
    auto known = frames_.find(site.key);
    if (known == frames_.end()) {
      const std::optional<FrameId> frame = name_site(memory, site);
      if (frame == 0) return 0;
      known = frames_.emplace(site.key, frame).first;
      ++process_.codes_seen;
    }
    if (const std::optional<FrameId> frame = known->second) frames.push_back(*frame);
  }
  const StackId stack = process_.table.push(outer, frames);
  stacks_.add(key, stack);
  return stack;
}

StackId PythonStacks::name_sites(auto& memory, StackId outer) {
  if (sites_.empty()) return outer;
  std::uint64_t key = mixed(0, outer);
  for (const Site& site : sites_) key = mixed(key, site.key);
  const std::optional<StackId> known = stacks_.find(key);
  return known ? *known : name_new_stack(memory, outer, key);
}

StackId PythonStacks::of_ending_thread(Address thread, StackId outer) {
  CheckedMemory memory;
  Sighting sighting;
  return walk_anew(memory, thread, sighting) ? name_sites(memory, outer) : 0;
}

// No other thread changes this one's frames. A thread that shuts Python down frees this one's state, though not its
// frames, and it says so first.
StackId PythonStacks::of_this_thread(Address thread, StackId outer) {
  const Interpreter& python = process_.interpreter;
  const Address innermost = innermost_frame(layout_, thread, [&](Address field) {
    const Address word = python.shuts_down() ? 0 : peek(field);
    return python.shuts_down() ? 0 : word;
  });
  if (innermost == 0 && python.shuts_down()) return of_ending_thread(thread, outer);
  OwnMemory memory;
  const auto follow = [&](Address field) { return read(memory, field); };
  return walk(memory, innermost, follow) ? name_sites(memory, outer) : 0;
}

bool PythonStacks::walk_anew(CheckedMemory& memory, Address thread, Sighting& sighting) {
  sighting = {.thread = thread};
  const auto follow = [&](Address field) {
    sighting.addresses.push_back(field);
    return sighting.words.emplace_back(read(memory, field));
  };
  return walk(memory, innermost_frame(layout_, thread, follow), follow);
}

// A thread keeps its first chunk of frames until it ends, and that starts on a page.
bool PythonStacks::lies_in_first_chunk() const {
  return std::ranges::all_of(sites_, [&](const Site& site) {
    const Address chunk = sites_.back().frame / kChunkAlignment * kChunkAlignment;
    return site.owner == kThread && site.frame - chunk < kFirstChunkBytes;
  });
}

bool PythonStacks::has_not_moved(const Sighting& sighting) {
  if (sighting.stack == 0 || sighting.codes_seen != process_.codes_seen) return false;
  if (sighting.stays_mapped && !process_.interpreter.shuts_down())
    return std::ranges::equal(sighting.addresses, sighting.words, {}, peek);
  return has_same_words(sighting);
}

bool PythonStacks::has_same_words(const Sighting& sighting) {
  words_.resize(sighting.words.size());
  return CheckedMemory::read_words(sighting.addresses, words_) && words_ == sighting.words;
}

// A generator that yields during the walk cuts the chain, and a frame that ends may spoil it. So a walk must reach the
// frame that the thread is known to start in, or the thread must have stood still.
void PythonStacks::look_at(const PythonThread& thread, Sighting& sighting) {
  const Address state = thread.state;
  if (sighting.thread == state && has_not_moved(sighting)) return;
  for (int tries = 0; tries < kTriesOfAMovingThread; ++tries) {
    CheckedMemory memory;
    if (!walk_anew(memory, state, sighting)) continue;
    const bool is_cut =
        !sites_.empty() && (read<std::uint32_t>(memory, sites_.back().code + layout_.flags) & kYields) != 0;
    if (is_cut || (outermost_frame() != thread.outermost_frame && !has_same_words(sighting))) continue;
    sighting.stack = name_sites(memory, 0);
    if (sighting.stack != 0 || sites_.empty()) break;
  }
  sighting.stays_mapped = thread.is_main && lies_in_first_chunk();
  sighting.codes_seen = process_.codes_seen;
}

}  // namespace gpuwork::stacks
