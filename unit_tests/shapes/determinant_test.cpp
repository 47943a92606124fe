#include <gtest/gtest.h>
#include <cmath>

#include <plesio/detail/shapes/determinant.hpp>
#include "support/random.hpp"

namespace plesio::test::shapes {

namespace {

using namespace detail::shapes;

// Nearly dependent integers, with each axis scaled by a power of two of its own.
TEST(Determinant, HasTheSignAndTheSizeOfIntegerArithmetic) {
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    __int128 rows[3][3];
    const int exponents[3] = {random.pick({0, -1070, 450}), random.pick({0, -500}),
                              random.pick({0, -31, 400})};
    const std::int64_t range = std::int64_t{1} << random.pick({2, 20, 40});
    Arrow arrows[3];
    for (int r = 0; r < 3; ++r) {
      double from[3];
      double to[3];
      for (int c = 0; c < 3; ++c) {
        rows[r][c] = r < 2 ? random.below(range) - range / 2
                           : rows[0][c] - rows[1][c] + random.pick({0, 0, 0, 1});
        const std::int64_t start = random.below(range);
        from[c] = std::ldexp(static_cast<double>(start), exponents[c]);
        to[c] = std::ldexp(static_cast<double>(start + rows[r][c]), exponents[c]);
      }
      arrows[r] = {{from[0], from[1], from[2]}, {to[0], to[1], to[2]}};
    }
    __int128 exact = 0;
    for (int c = 0; c < 3; ++c)
      exact += rows[0][c] * (rows[1][(c + 1) % 3] * rows[2][(c + 2) % 3] -
                             rows[1][(c + 2) % 3] * rows[2][(c + 1) % 3]);
    const auto expected = static_cast<double>(exact);
    const Scaled found = determinant(arrows[0], arrows[1], arrows[2], 0x1p-40);
    ASSERT_NEAR(found.in(exponents[0] + exponents[1] + exponents[2]), expected,
                0x1p-39 * std::abs(expected))
        << round;
    ASSERT_EQ(determinant(arrows[0], arrows[1], arrows[2]).sign(), Scaled{expected}.sign())
        << round;
  }
}

TEST(Determinant, KeepsWhatASubtractionRoundsAway) {
  for (const double tiny : {0x1p-60, 0x1p-600, 0x1p-1074}) {
    const Arrow u{{tiny, 0, 0}, {0x1p300, 0x1p300, 0}};
    const Scaled found = determinant(axis_arrow(2), u, {{}, {1, 1, 0}});
    EXPECT_EQ(found.in(std::ilogb(tiny)), -1);
  }
}

}  // namespace

}  // namespace plesio::test::shapes
