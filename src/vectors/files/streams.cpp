#include "vectors/files/streams.hpp"

#include <sys/stat.h>
#include <zlib.h>

namespace plesio::detail::files {

std::uint32_t crc32(std::uint32_t crc, const void* data, std::size_t bytes) {
  if (bytes == 0) return crc;  // zlib starts over at a null pointer, which an empty array may have.
  return static_cast<std::uint32_t>(::crc32_z(crc, static_cast<const Bytef*>(data), bytes));
}

Reader::Reader(const Path& path) {
  // Opening a pipe could wait for ever, and its size would be unknown.
  std::error_code error;
  if (exists(path, error) && !is_regular_file(path, error)) refuse("it is not a regular file");
  file_.reset(std::fopen(path.c_str(), "rb"));
  struct stat status {};
  if (!file_ || ::fstat(::fileno(file_.get()), &status) != 0)
    fail_with_errno<Refusal>(path, "open");
  size_ = static_cast<std::uint64_t>(status.st_size);
}

void Reader::require(std::uint64_t count, std::uint64_t bytes, const char* what) const {
  if (bytes != 0 && count > (size_ - offset_) / bytes) {
    refuse("it is truncated or damaged: it ends at byte ", size_, ", before the end of ", what);
  }
}

void Reader::skip(std::uint64_t count, std::uint64_t bytes, const char* what) {
  require(count, bytes, what);
  offset_ += count * bytes;
  if (::fseeko(file_.get(), static_cast<off_t>(offset_), SEEK_SET) != 0) {
    fail_with_errno<Refusal>({}, "read");
  }
}

void Reader::require_end() const {
  if (offset_ != size_) refuse("the index ends at byte ", offset_, " but the file at byte ", size_);
}

void Reader::read(void* to, std::size_t bytes) {
  if (bytes != 0 && std::fread(to, bytes, 1, file_.get()) != 1) {
    if (std::ferror(file_.get()) != 0) fail_with_errno<Refusal>({}, "read");
    refuse("it shrank while it was read");
  }
  offset_ += bytes;
  checksum_ = crc32(checksum_, to, bytes);
}

}  // namespace plesio::detail::files
