#include "tool/io/encoding.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tool/io/error.hpp"

namespace plesio::io {
namespace {

std::string from_utf16(std::string bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');  // A unit of two bytes becomes at most three.
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();

  const iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw FormatError("this system cannot decode UTF-16; save the file as UTF-8");
  }
  ::iconv(converter, &in, &unread, &out, &room);
  const bool is_cut_short = errno == EINVAL;
  ::iconv_close(converter);
  if (unread > 0) {
    fail_at_byte(bytes.size() - unread, is_cut_short ? "the file ends inside a UTF-16 character"
                                                     : "this is no UTF-16 character");
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return from_utf16(std::move(bytes));
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace plesio::io
