#include "reports/pages/packed_column.hpp"

#include <zlib.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <new>
#include <vector>

namespace gpuwork {

std::string base64_text(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())};
}

void write_packed_column(JsonWriter& json, std::span<const std::int64_t> values, bool differences) {
  std::vector<Bytef> varints;
  varints.reserve(2 * values.size());
  std::uint64_t before = 0;
  for (const std::int64_t value : values) {
    const std::uint64_t step = static_cast<std::uint64_t>(value) - before;
    if (differences) before += step;
    std::uint64_t zigzag = static_cast<std::int64_t>(step) < 0 ? ~(step << 1) : step << 1;
    for (; zigzag >= 0x80; zigzag >>= 7) varints.push_back(static_cast<Bytef>(zigzag | 0x80));
    varints.push_back(static_cast<Bytef>(zigzag));
  }
  uLongf size = compressBound(varints.size());
  std::string deflated(size, '\0');
  constexpr int kLevel = 4;  // Noisy times do not repay a longer search.
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size, varints.data(), varints.size(), kLevel) != Z_OK) {
    throw std::bad_alloc();
  }
  deflated.resize(size);
  json.object([&] {
    json.key("length").integer(std::ssize(values));
    json.key("differences").boolean(differences);
    json.key("packed").string(base64_text(deflated));
  });
}

}  // namespace gpuwork
