// Sorts by a set of lanes.
#pragma once

#include <iterator>

#include <plesio/detail/lanes/lanes.hpp>
#include "select/heap.hpp"

namespace plesio::detail {

/// Sorts values in scratch or global memory, in place.
///
/// A GPU runs a bitonic network whose comparisons all point one way, so that the places past
/// `count` act as infinities and need no storage.
template <LaneModel Lanes, class Values>
PLESIO_INLINE void sort_in_place(const Lanes& lanes, Values values, uint32_t count) {
  if constexpr (Lanes::is_serial) {
    make_heap(values, count);
    sort_heap(values, count);
  } else {
    using Value = std::iter_value_t<Values>;
    const int stages = bit_width(larger(count, 1U) - 1);
    lanes.sync();
    for (int stage = 0; stage < stages; ++stage) {
      for (uint32_t half = 1U << stage, flip = 2 * half - 1; half > 0; flip = half /= 2) {
        lanes.each([&](int lane) {
          for (uint32_t pair = lane; pair < 1U << (stages - 1); pair += lane_count) {
            const uint32_t low = 2 * pair - (pair & (half - 1));
            const uint32_t high = low ^ flip;
            if (high >= count) continue;
            const Value a = values[low];
            const Value b = values[high];
            if (b < a) {
              values[low] = b;
              values[high] = a;
            }
          }
        });
        lanes.sync();
      }
    }
  }
}

/// Sorts rows of distinct values. It lives in scratch memory.
template <class Value>
class RowSorter {
 public:
  /// Also calls `placed(j, value)` for each. No value may exceed `greatest`.
  template <LaneModel Lanes, class Row, class Placed>
  PLESIO_INLINE void sort(const Lanes& lanes, Row row, uint32_t count, const Value greatest,
                          const Placed& placed) {
    if (count > capacity) {
      sort_in_place(lanes, row, count);
      return for_range(lanes, count, [&](uint32_t j) { placed(j, Value(row[j])); });
    }
    const uint32_t padded = (count + group - 1) / group * group;
    for_range(lanes, padded,
              [&](uint32_t j) { staged_[j] = j < count ? Value(row[j]) : greatest; });
    const bool counts_ranks = count <= most_ranked;
    if (!counts_ranks) sort_in_place(lanes, &staged_[0], count);
    for_range(lanes, count, [&](uint32_t j) {
      const Value value = staged_[j];
      const uint32_t place = counts_ranks ? rank_of(value, padded) : j;
      row[place] = value;
      placed(place, value);
    });
  }

 private:
  static constexpr uint32_t capacity = 4096 / sizeof(Value);
  static constexpr uint32_t group = 8;
  // Up to here, counting the lesser values beats sorting: it has neither branches nor barriers.
  static constexpr uint32_t most_ranked = sizeof(Value) == 4 ? 256 : sizeof(Value) == 8 ? 128 : 32;

  PLESIO_INLINE uint32_t rank_of(const Value& value, uint32_t padded) const {
    uint32_t rank = 0;
#if defined(PLESIO_DEVICE_PASS)
    struct alignas(16) Group {
      Value values[group];
    };
    PLESIO_UNROLL_BY(1)
    for (uint32_t first = 0; first < padded; first += group) {
      const Group others = *reinterpret_cast<const Group*>(staged_ + first);
      PLESIO_UNROLL
      for (const Value& other : others.values) rank += static_cast<uint32_t>(other < value);
    }
#else
    for (uint32_t j = 0; j < padded; ++j) rank += static_cast<uint32_t>(staged_[j] < value);
#endif
    return rank;
  }

  alignas(16) Value staged_[capacity];
};

}  // namespace plesio::detail
