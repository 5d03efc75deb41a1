#include "profiler/stacks/memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace gpuwork::stacks {
namespace {

iovec stretch_at(Address address, std::size_t size) {
  return {reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
}

bool copy_from(std::span<const iovec> from, std::span<std::byte> to) {
  const iovec local{to.data(), to.size()};
  return process_vm_readv(getpid(), &local, 1, from.data(), from.size(), 0) == std::ssize(to);
}

}  // namespace

bool CheckedMemory::is_allowed() {
  Address word = 0;
  const auto address = reinterpret_cast<Address>(&word);
  return read_words({&address, 1}, {&word, 1});
}

bool CheckedMemory::read_words(std::span<const Address> addresses, std::span<Address> words) {
  std::vector<iovec> from;
  from.reserve(addresses.size());
  for (const Address address : addresses) from.push_back(stretch_at(address, sizeof address));
  return copy_from(from, std::as_writable_bytes(words));
}

const CheckedMemory::Page& CheckedMemory::page_at(Address start) {
  if (const auto known = std::ranges::find(pages_, start, &Page::start); known != pages_.end()) return *known;
  Page& page = pages_.emplace_back();
  page.start = start;
  const iovec from = stretch_at(start, kPageBytes);
  if (!copy_from({&from, 1}, std::as_writable_bytes(std::span(page.bytes)))) failed_ = true;
  return page;
}

std::string_view CheckedMemory::bytes(Address address, std::size_t size) {
  joined_.clear();
  while (joined_.size() < size && !failed_) {
    const Address next = address + joined_.size(), offset = next % kPageBytes;
    joined_.append(&page_at(next - offset).bytes[offset], std::min(kPageBytes - offset, size - joined_.size()));
  }
  joined_.resize(size);
  return joined_;
}

}  // namespace gpuwork::stacks
