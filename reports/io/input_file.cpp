#include "reports/io/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

#include "reports/base/error.hpp"

namespace gpuwork {
namespace {

using OpenStream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// False, with errno set, if `to` could not take it all.
bool copy_all(const JsonReader::Source& read, std::FILE* to) {
  std::vector<char> buffer(std::size_t{1} << 18);
  while (const std::size_t size = read(buffer.data(), buffer.size())) {
    if (std::fwrite(buffer.data(), 1, size, to) != size) return false;
  }
  return std::fflush(to) == 0;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path == "-" ? "standard input" : path.string()) {
  OpenStream stream(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!stream) fail(std::strerror(errno));
  if (path != "-" && std::filesystem::is_regular_file(path)) {
    regular_path_ = path;
  } else {
    OpenStream copy(std::tmpfile(), std::fclose);
    const auto read_pipe = [&](char* buffer, std::size_t size) { return std::fread(buffer, 1, size, stream.get()); };
    if (!copy || !copy_all(read_pipe, copy.get())) fail(fmt::format("no temporary copy: {}", std::strerror(errno)));
    if (std::ferror(stream.get()) != 0 || lseek(fileno(copy.get()), 0, SEEK_SET) != 0) fail(std::strerror(errno));
    stream = std::move(copy);
  }
  file_ = gzdopen(fcntl(fileno(stream.get()), F_DUPFD_CLOEXEC, 0), "rb");
  if (file_ == nullptr) fail(std::strerror(errno));
  gzbuffer(file_, 1 << 16);
}

InputFile::~InputFile() {
  gzclose(file_);
  if (!unpacked_copy_.empty()) unlink(unpacked_copy_.c_str());
}

JsonReader InputFile::json() {
  rewind();
  return {[this](char* buffer, std::size_t size) { return read(buffer, size); }, name_};
}

std::string InputFile::head(std::size_t size) {
  rewind();
  std::string bytes(size, '\0');
  bytes.resize(read(bytes.data(), size));
  return bytes;
}

std::filesystem::path InputFile::plain_path() {
  if (!regular_path_.empty() && gzdirect(file_) != 0) return regular_path_;
  if (unpacked_copy_.empty()) {
    std::string path = std::filesystem::temp_directory_path() / "gpuwork-XXXXXX";
    const OpenStream copy(fdopen(mkostemp(path.data(), O_CLOEXEC), "wb"), std::fclose);
    if (copy) unpacked_copy_ = path;
    rewind();
    if (!copy || !copy_all([this](char* buffer, std::size_t size) { return read(buffer, size); }, copy.get())) {
      fail(fmt::format("cannot unpack it to {}: {}", path, std::strerror(errno)));
    }
  }
  return unpacked_copy_;
}

void InputFile::fail(std::string_view problem) const { throw InputError(fmt::format("{}: {}", name_, problem)); }

void InputFile::rewind() {
  gzclearerr(file_);
  if (gzrewind(file_) != 0) fail("cannot be read from its start");
}

std::size_t InputFile::read(char* buffer, std::size_t size) {
  const int got = gzread(file_, buffer, static_cast<unsigned>(size));
  int status = Z_OK;
  gzerror(file_, &status);
  if (status == Z_ERRNO) fail(std::strerror(errno));
  if (status == Z_BUF_ERROR) fail("the gzipped data ends too early");
  if (status != Z_OK || got < 0) fail("the gzipped data is damaged");
  if (gztell(file_) > kFreelyUnpackedBytes && gztell(file_) / kMaxUnpackingRatio > gzoffset(file_)) {
    fail(fmt::format("it unpacks to over {} times its size; unpack it first if it is real", kMaxUnpackingRatio));
  }
  return static_cast<std::size_t>(got);
}

}  // namespace gpuwork
