#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string_view>

#include "tool/io/strings.hpp"

namespace plesio::io {

/// A file cannot be read or written. The message is one printable line: "file: place: cause".
class FileError : public std::runtime_error {
 public:
  FileError(const std::filesystem::path& path, std::string_view cause)
      : std::runtime_error(printable(concat(path.string(), ": ", cause))) {}
};

/// Thrown by parsers, which see only bytes. Whoever opened the file turns it into a `FileError`.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Parts>
[[noreturn]] void fail_at_line(std::size_t line, const Parts&... cause) {
  throw FormatError(concat("line ", line, ": ", cause...));
}

template <class... Parts>
[[noreturn]] void fail_at_byte(std::size_t offset, const Parts&... cause) {
  throw FormatError(concat("byte ", offset, ": ", cause...));
}

}  // namespace plesio::io
