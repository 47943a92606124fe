// The contract rounds more for each cell of a pair's shift, and a grid's margin allows for the
// longest shift of all. In float that may exceed a reach. A SiteTree then bounds the shifts under
// each of its children, so that a clump in one cell is searched with next to no margin.
#pragma once

#include <cstdint>

#include <plesio/detail/lattice.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio::detail::pairs {

/// The cell vectors that a shift adds up.
PLESIO_INLINE double steps_in(const Shift& shift) {
  const auto along = [](double cells) { return cells < 0 ? -cells : cells; };
  return along(shift.x) + along(shift.y) + along(shift.z);
}

/// The wraps of some sites are all within `spread` steps of `first`.
struct alignas(16) WrapsBound {
  PLESIO_INLINE void join(const WrapsBound& other) {
    const auto apart = static_cast<std::int32_t>(steps_in(minus(other.first, first)));
    spread = larger(spread, other.spread + apart);
  }

  Shift first;
  std::int32_t spread;
};

struct ShiftMargins {
  /// For the sites under one child. A site that was never wrapped would have the shift `plain`.
  PLESIO_INLINE double of(std::int64_t child, const Shift& plain) const {
    const WrapsBound bound = bounds[child];
    return unshifted + product(per_step, steps_in(minus(plain, bound.first)) + bound.spread);
  }

  /// [node][child]
  WrapsBound* bounds = nullptr;
  double unshifted = 0;
  /// Zero if the grid's margin serves for all.
  double per_step = 0;
};

}  // namespace plesio::detail::pairs
