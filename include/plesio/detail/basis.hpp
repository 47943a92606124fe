// The shortest vectors of a skewed cell's lattice. Searches step along them, and report shifts
// along the caller's. It needs no Kokkos header.
#pragma once

#include <cmath>
#include <cstdint>

#include <plesio/detail/lattice.hpp>

namespace plesio::detail {

template <class Scalar>
PLESIO_INLINE Shift nearest_shift(const Vector3<Scalar>& cells) {
  return {static_cast<std::int32_t>(std::rint(cells.x)),
          static_cast<std::int32_t>(std::rint(cells.y)),
          static_cast<std::int32_t>(std::rint(cells.z))};
}

/// A change between two bases of one lattice. An open axis stays as it is.
struct Basis {
  /// From a shift along the short vectors. Terms may wrap around as long as their sum fits.
  PLESIO_INLINE Shift to_given(const Shift& shift) const {
    const auto along = [&](int a) {
      const auto term = [&](std::int32_t count, int k) {
        return static_cast<std::uint32_t>(count) * static_cast<std::uint32_t>(rows[k][a]);
      };
      return static_cast<std::int32_t>(term(shift.x, 0) + term(shift.y, 1) + term(shift.z, 2));
    };
    return {along(0), along(1), along(2)};
  }

  /// From multiples of the given vectors to those of the short ones.
  PLESIO_INLINE Vector3<double> to_short(const Vector3<double>& cells) const {
    const auto along = [&](int k) {
      return dot(cells, vector_cast<double>(
                            Vector3<std::int32_t>{inverse[0][k], inverse[1][k], inverse[2][k]}));
    };
    return {along(0), along(1), along(2)};
  }

  /// Short vector k is the sum of `rows[k][a]` times given vector a.
  std::int32_t rows[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  std::int32_t inverse[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  /// Otherwise the given vectors serve, and both matrices are the identity.
  bool is_skewed = false;
};

}  // namespace plesio::detail
