#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace plesio::io {

/// How a file stores a number: an integer of 1, 2, 4 or 8 bytes, or an IEEE real of 2, 4 or 8.
struct NumberType {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, real };

  Kind kind = Kind::real;
  std::size_t size = 4;

  /// Integers are read as double, in which their squared distances stay exact far longer.
  bool reads_as_float() const { return kind == Kind::real && size <= sizeof(float); }
};

/// The unsigned integer in `bytes`, of which there are at most 8.
inline std::uint64_t load_bits(std::string_view bytes, std::endian order) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char byte = bytes[order == std::endian::big ? i : bytes.size() - 1 - i];
    bits = (bits << 8U) | static_cast<unsigned char>(byte);
  }
  return bits;
}

/// The number that `bytes` begins with. Exact, but for integers beyond 2^53.
double load_number(std::string_view bytes, NumberType type, std::endian order);

/// The same, but throws `FormatError` for an integer that it would round.
double load_coordinate(std::string_view bytes, NumberType type, std::endian order);

}  // namespace plesio::io
