#pragma once

#include <iterator>

#include "core/numeric.hpp"

namespace plesio::detail {

/// Sorts `count` places with the lanes of a warp or team; `order(i, j)` puts the lesser at i.
///
/// It is a bitonic network whose comparisons all point one way, so that the places past `count` act
/// as infinities and need no storage.
template <class Lanes, class Order>
PLESIO_INLINE void sort_with_lanes(const Lanes& lanes, uint32_t count, const Order& order) {
  const int stages = bit_width(larger(count, 1U) - 1);
  for (int stage = 0; stage < stages; ++stage) {
    for (uint32_t half = 1U << stage, flip = 2 * half - 1; half > 0; flip = half /= 2) {
      lanes.each(1U << (stages - 1), [&](uint32_t pair) {
        const uint32_t low = 2 * pair - (pair & (half - 1));
        const uint32_t high = low ^ flip;
        if (high < count) order(low, high);
      });
    }
  }
}

template <class Lanes, class Values>
PLESIO_INLINE void sort_values(const Lanes& lanes, Values values, uint32_t count) {
  using T = std::iter_value_t<Values>;
  sort_with_lanes(lanes, count, [&](uint32_t low, uint32_t high) {
    const T a = values[low];
    const T b = values[high];
    if (b < a) {
      values[low] = b;
      values[high] = a;
    }
  });
}

}  // namespace plesio::detail
