// Little-endian binary files, read with every size checked and written atomically.
#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "runtime/staged_file.hpp"

namespace plesio::detail::files {

static_assert(std::endian::native == std::endian::little, "index files are read as they lie");

using Path = std::filesystem::path;

/// Why a file cannot be read or written. Whoever knows the call and the path makes it an Error.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
  Refusal(const Path& /*path*/, const std::string& cause) : std::runtime_error(cause) {}
};

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream cause;
  (cause << ... << parts);
  throw Refusal(cause.str());
}

/// Continues the CRC-32 of zlib and PNG, which starts at 0.
std::uint32_t crc32(std::uint32_t crc, const void* data, std::size_t bytes);

/// `what` names a part of the file for errors, such as "the codes".
class Reader {
 public:
  explicit Reader(const Path& path);

  template <class T>
  T value(const char* what) {
    T read_value;
    require(1, sizeof(T), what);
    read(&read_value, sizeof(T));
    return read_value;
  }

  /// Appends `rows` times `columns` values, if the file has that many left.
  template <class T>
  void append(std::vector<T>& values, std::uint64_t rows, std::uint64_t columns, const char* what) {
    require(rows, columns * sizeof(T), what);
    const std::size_t old_size = values.size();
    values.resize(old_size + rows * columns);
    read(values.data() + old_size, rows * columns * sizeof(T));
  }

  /// Refuses the file unless `count` items of `bytes` each are left.
  void require(std::uint64_t count, std::uint64_t bytes, const char* what) const;
  void skip(std::uint64_t count, std::uint64_t bytes, const char* what);
  void require_end() const;

  /// Of all that was read so far.
  std::uint32_t checksum() const { return checksum_; }

 private:
  void read(void* to, std::size_t bytes);

  std::unique_ptr<std::FILE, CloseFile> file_;
  std::uint64_t size_ = 0;
  std::uint64_t offset_ = 0;
  std::uint32_t checksum_ = 0;
};

class Writer {
 public:
  explicit Writer(const Path& path) : file_(path) {}

  template <class T>
  void value(const std::type_identity_t<T>& value) {
    values(&value, 1);
  }

  template <class T>
  void values(const T* data, std::size_t count) {
    checksum_ = crc32(checksum_, data, count * sizeof(T));
    file_.write({reinterpret_cast<const char*>(data), count * sizeof(T)});
  }

  template <class T>
  void values(const std::vector<T>& all) {
    values(all.data(), all.size());
  }

  std::uint32_t checksum() const { return checksum_; }

  /// Until this succeeds, the destination is untouched.
  void commit() {
    file_.finish();
    file_.commit();
  }

 private:
  StagedFile<Refusal> file_;
  std::uint32_t checksum_ = 0;
};

/// The number whose bytes in a file are the four letters.
constexpr std::uint32_t tag(const char (&letters)[5]) {
  std::uint32_t number = 0;
  for (int i = 3; i >= 0; --i) number = number << 8 | static_cast<unsigned char>(letters[i]);
  return number;
}

}  // namespace plesio::detail::files
