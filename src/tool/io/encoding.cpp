#include "tool/io/encoding.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tool/io/binary.hpp"
#include "tool/io/error.hpp"

namespace plesio::io {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned length = code < 0x800 ? 2 : (code < 0x10000 ? 3 : 4);
  unsigned shift = 6 * (length - 1);
  text += static_cast<char>((0xf00U >> length) | (code >> shift));
  while (shift > 0) {
    shift -= 6;
    text += static_cast<char>(0x80U | ((code >> shift) & 0x3fU));
  }
}

std::string from_utf16(std::string_view bytes, std::endian order) {
  if (bytes.size() % 2 != 0) fail_at_byte(bytes.size(), "the file ends inside a UTF-16 character");
  const auto unit = [&](std::size_t at) {
    return static_cast<std::uint32_t>(load_bits(bytes.substr(at, 2), order));
  };

  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    const bool surrogate_pair = (code & 0xfc00U) == 0xd800 && (unit(at + 2) & 0xfc00U) == 0xdc00;
    if (surrogate_pair) {
      at += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(at) & 0x3ffU);
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xff\xfe")) return from_utf16(bytes, std::endian::little);
  if (bytes.starts_with("\xfe\xff")) return from_utf16(bytes, std::endian::big);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace plesio::io
