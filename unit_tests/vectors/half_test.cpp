#include <plesio/half.hpp>

#include <bit>
#include <cmath>

#include "reference.hpp"

namespace plesio::test {
namespace {

float value_of(int bits) {
  return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
}

TEST(Half, WidensEveryValue) {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const int exponent = bits >> 10;
    const float expected =
        std::ldexp((bits & 1023) + (exponent == 0 ? 0.F : 1024.F), std::max(exponent, 1) - 25);
    ASSERT_EQ(value_of(bits), expected) << bits;
    ASSERT_EQ(std::bit_cast<std::uint16_t>(Half(-expected)), bits | 0x8000);
    ASSERT_EQ(value_of(bits | 0x8000), -expected) << bits;
  }
  EXPECT_EQ(value_of(0xfc00), -infinite);
  EXPECT_TRUE(std::isnan(value_of(0x7c01)));
}

TEST(Half, RoundsToNearestEven) {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const float middle = (value_of(bits) + (bits == 0x7bff ? 65536 : value_of(bits + 1))) / 2;
    for (const float value :
         {std::nextafter(middle, 0.F), middle, std::nextafter(middle, infinite)}) {
      ASSERT_EQ(static_cast<float>(Half(value)), round_to_half(value)) << value;
    }
  }
  EXPECT_EQ(static_cast<float>(Half(1e30F)), infinite);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(not_a_float))));
}

}  // namespace
}  // namespace plesio::test
