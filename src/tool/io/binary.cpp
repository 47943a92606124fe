#include "tool/io/binary.hpp"

#include <cmath>
#include <limits>

namespace plesio::io {
namespace {

double half_magnitude(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10U) & 0x1fU);
  const auto fraction = static_cast<double>(bits & 0x3ffU);
  if (exponent == 0) return std::ldexp(fraction, -24);
  if (exponent < 31) return std::ldexp(1024 + fraction, exponent - 25);
  return fraction == 0 ? std::numeric_limits<double>::infinity()
                       : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

double load_number(std::string_view bytes, NumberType type, std::endian order) {
  const std::uint64_t bits = load_bits(bytes.substr(0, type.size), order);
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size - 1);

  if (type.kind == NumberType::Kind::unsigned_integer) return static_cast<double>(bits);
  if (type.kind == NumberType::Kind::signed_integer) {
    return static_cast<double>(static_cast<std::int64_t>((bits ^ sign) - sign));
  }
  if (type.size == sizeof(double)) return std::bit_cast<double>(bits);
  if (type.size == sizeof(float)) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return (bits & sign) != 0 ? -half_magnitude(bits) : half_magnitude(bits);
}

}  // namespace plesio::io
