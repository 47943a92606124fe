#include "tool/io/binary.hpp"

#include <plesio/half.hpp>

#include "tool/io/error.hpp"

namespace plesio::io {

double load_number(std::string_view bytes, NumberType type, std::endian order) {
  const std::uint64_t bits = load_bits(bytes.substr(0, type.size), order);
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size - 1);

  if (type.kind == NumberType::Kind::unsigned_integer) return static_cast<double>(bits);
  if (type.kind == NumberType::Kind::signed_integer) {
    return static_cast<double>(static_cast<std::int64_t>((bits ^ sign) - sign));
  }
  if (type.size == sizeof(double)) return std::bit_cast<double>(bits);
  if (type.size == sizeof(float)) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
}

double load_coordinate(std::string_view bytes, NumberType type, std::endian order) {
  const double value = load_number(bytes, type, order);
  if (type.kind == NumberType::Kind::real || type.size < sizeof(double)) return value;
  const std::uint64_t bits = load_bits(bytes.substr(0, type.size), order);
  const std::uint64_t magnitude = value < 0 ? 0 - bits : bits;
  if (std::countl_zero(magnitude) + std::countr_zero(magnitude) < 64 - 53) {
    throw FormatError(concat("no double holds the integer ", value < 0 ? "-" : "", magnitude,
                             "; subtract a common origin, or save the values as float64"));
  }
  return value;
}

}  // namespace plesio::io
