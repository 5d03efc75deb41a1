// Two ways to read this process's memory: plainly, and through the kernel, which cannot fault.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <span>
#include <string>
#include <string_view>

namespace gpuwork::stacks {

using Address = std::uintptr_t;

/// For memory that no other thread can free meanwhile.
struct OwnMemory {
  static constexpr bool failed() { return false; }
  static std::string_view bytes(Address address, std::size_t size) {
    return {reinterpret_cast<const char*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  }
};

/// For memory that may be gone. It reads each page once, and gives zeroes for one that is not mapped.
class CheckedMemory {
 public:
  /// A sandbox may forbid the system call.
  static bool is_allowed();
  /// One word from each address, in one system call. False if one is not mapped.
  static bool read_words(std::span<const Address> addresses, std::span<Address> words);

  [[nodiscard]] bool failed() const { return failed_; }
  /// They last until the next call.
  std::string_view bytes(Address address, std::size_t size);

 private:
  static constexpr std::size_t kPageBytes = 4096;
  struct Page {
    Address start = 0;
    std::array<char, kPageBytes> bytes{};
  };

  const Page& page_at(Address start);

  std::deque<Page> pages_;
  std::string joined_;
  bool failed_ = false;
};

template <class Value = Address>
Value read(auto& memory, Address address) {
  Value value{};
  std::memcpy(&value, memory.bytes(address, sizeof value).data(), sizeof value);
  return value;
}

/// A word that stays mapped, though another thread may change it or free it meanwhile.
[[gnu::no_sanitize_address]] inline Address peek(Address address) {
  return __atomic_load_n(reinterpret_cast<Address*>(address), __ATOMIC_ACQUIRE);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace gpuwork::stacks
