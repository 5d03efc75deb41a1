#include "reports/journal/decoder.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>
#include <deque>
#include <string>
#include <utility>

#include "reports/base/error.hpp"

namespace gpuwork::journal {
namespace {

/// Sums and differences of values within this bound cannot overflow. It is the year 2116.
constexpr std::int64_t kMaxMagnitude = std::int64_t{1} << 62;

template <class Number>
Number fixed_at(const char* bytes) {
  Number value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace

class FileDecoder::Fields {
 public:
  void begin_file() {
    last_time_ = 0;
    earlier_texts_ = texts_.size();
    has_correlation_ = false;
  }

  void decode(std::string_view block, Sink& sink) {
    rest_ = block;
    while (!rest_.empty()) {
      const auto tag = static_cast<std::uint8_t>(take(1).front());
      if (tag >= std::variant_size_v<Record>) throw InputError("a record of an unknown kind; use a newer gpuwork");
      dispatch(tag, sink, std::make_index_sequence<std::variant_size_v<Record>>());
    }
  }

  void operator()(auto&... values) { (get(values), ...); }

 private:
  template <std::size_t... tags>
  void dispatch(std::size_t tag, Sink& sink, std::index_sequence<tags...> /*all*/) {
    static constexpr std::array kReaders{&Fields::read_record<tags>...};
    (this->*kReaders[tag])(sink);
  }

  template <std::size_t tag>
  void read_record(Sink& sink) {
    Record record(std::in_place_index<tag>);
    std::variant_alternative_t<tag, Record>::fields(std::get<tag>(record), *this);
    sink.write(record);
  }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw InputError("a record runs past the end of its block");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::int64_t integer() {
    std::uint64_t zigzag = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      zigzag |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (byte >= 0x80) continue;
      const auto value = static_cast<std::int64_t>((zigzag >> 1) ^ -(zigzag & 1));
      if (value <= -kMaxMagnitude || value >= kMaxMagnitude) break;
      return value;
    }
    throw InputError("a number is too large");
  }

  void get(std::int64_t& value) { value = integer(); }
  void get(bool& value) { value = integer() != 0; }
  void get(Real& real) { real.value = fixed_at<double>(&take(sizeof real.value).front()); }

  void get(Time& time) {
    time.unix_ns = last_time_ += integer();
    if (last_time_ < 0 || last_time_ >= kMaxMagnitude) throw InputError("a time is out of range");
  }

  void get(Correlation& correlation) {
    const std::int64_t step = integer();
    if (step == 0) return;
    auto distance = static_cast<std::uint32_t>(step > 0 ? step - 1 : step);
    // A file's first is counted from 0.
    if (!std::exchange(has_correlation_, true)) distance -= static_cast<std::uint32_t>(last_correlation_);
    correlation.id = last_correlation_ += static_cast<std::int32_t>(distance);
  }

  void get(Text& text) {
    auto number = static_cast<std::uint64_t>(integer());
    if (number == 0) {
      texts_.emplace_back(take(static_cast<std::uint64_t>(integer())));
      number = texts_.size() - earlier_texts_;
    }
    if (number > texts_.size() - earlier_texts_) throw InputError("a record names a text that is not there");
    number += earlier_texts_;
    text = {texts_[number - 1], static_cast<std::uint32_t>(number)};
  }

  template <class Enum>
  void get(Enum& value) {
    const auto raw = static_cast<std::uint64_t>(integer());
    if (raw >= kNames<Enum>.size()) throw InputError("a kind is out of range");
    value = static_cast<Enum>(raw);
  }

  std::string_view rest_;
  std::int64_t last_time_ = 0, last_correlation_ = 0;
  std::deque<std::string> texts_;
  std::size_t earlier_texts_ = 0;
  bool has_correlation_ = false;
};

std::optional<Time> read_file_header(std::istream& file) {
  std::array<char, kFileHeaderBytes> header{};
  file.read(header.data(), header.size());
  if (!kMagic.starts_with(std::string_view(header.data(), file.gcount()).substr(0, kMagic.size()))) {
    throw InputError("not a gpuwork journal");
  }
  if (!file) return std::nullopt;
  const auto version = fixed_at<std::uint32_t>(&header[kMagic.size()]);
  if (version == 0) throw InputError("the header is damaged: there is no journal version 0");
  if (version > kVersion) {
    throw InputError(fmt::format("journal version {} is newer than {}; use a newer gpuwork", version, kVersion));
  }
  const Time created{fixed_at<std::int64_t>(&header[kMagic.size() + sizeof version])};
  if (created.unix_ns < 0 || created.unix_ns >= kMaxMagnitude) throw InputError("the header's time is out of range");
  return created;
}

FileDecoder::FileDecoder() : fields_(std::make_unique<Fields>()) {}

FileDecoder::~FileDecoder() = default;

BlocksEnd FileDecoder::decode(std::istream& file, Sink& sink) {
  fields_->begin_file();
  std::string block;
  for (std::size_t offset = kFileHeaderBytes;; offset += kBlockHeaderBytes + block.size()) {
    std::array<char, kBlockHeaderBytes> header{};
    if (!file.read(header.data(), header.size())) return file.gcount() == 0 ? BlocksEnd::clean : BlocksEnd::cut;
    const auto size = fixed_at<std::uint32_t>(header.data());
    if (size == 0 || size > kMaxBlockBytes) return BlocksEnd::damaged;
    block.resize(size);
    if (!file.read(block.data(), size)) return BlocksEnd::cut;
    if (crc32_z(0, reinterpret_cast<Bytef*>(block.data()), size) != fixed_at<std::uint32_t>(&header[sizeof size])) {
      return BlocksEnd::damaged;
    }
    try {
      fields_->decode(block, sink);
    } catch (const InputError& error) {
      throw InputError(fmt::format("block at byte {}: {}", offset, error.what()));
    }
  }
}

}  // namespace gpuwork::journal
