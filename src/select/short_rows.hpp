#pragma once

#include "select/register_list.hpp"
#include "select/sort.hpp"

namespace plesio::detail {

/// Sorts up to 32 consecutive rows of integers, each in the registers of one lane. That takes a
/// fraction of the instructions of sorting them one by one. It lives in scratch memory.
class ShortRowSorter {
 public:
  static constexpr int longest = 64;

  /// Row r starts at `values + offsets[r]`. Returns false, and does nothing, if the rows do not
  /// fit.
  template <LaneModel Lanes>
  PLESIO_INLINE bool sort(const Lanes& lanes, int32_t* values, const int64_t* offsets, int rows) {
    const int64_t first = offsets[0];
    if (rows == 1 || offsets[rows] - first > capacity) return false;
    const auto total = static_cast<int>(offsets[rows] - first);
    const auto start = per_lane(
        lanes, [&](int lane) { return static_cast<int>(offsets[smaller(lane, rows)] - first); });
    const auto size = per_lane(lanes, [&](int lane) {
      return static_cast<int>(offsets[smaller(lane + 1, rows)] - first) - start[lane];
    });

    for_range(lanes, total, [&](int j) { staged_[j] = values[first + j]; });
    if (lanes.any([&](int lane) { return size[lane] > longest / 3; })) {
      lanes.each([&](int lane) { sort_in_registers<longest>(staged_ + start[lane], size[lane]); });
    } else {
      lanes.each(
          [&](int lane) { sort_in_registers<longest / 3>(staged_ + start[lane], size[lane]); });
    }
    for (uint32_t rest = lanes.vote([&](int lane) { return size[lane] > longest; }); rest != 0;
         rest &= rest - 1) {
      const int owner = lowest_bit(rest);
      sort_in_place(lanes, staged_ + lanes.from(owner, [&](int lane) { return start[lane]; }),
                    lanes.from(owner, [&](int lane) { return size[lane]; }));
    }
    for_range(lanes, total, [&](int j) { values[first + j] = staged_[j]; });
    return true;
  }

 private:
  static constexpr int capacity = longest * lane_count;

  struct Word {
    PLESIO_INLINE static void order(const Word a, const Word b, Word& low, Word& high) {
      low = {smaller(a.value, b.value)};
      high = {larger(a.value, b.value)};
    }

    int32_t value;
  };

  template <int Longest>
  PLESIO_INLINE static void sort_in_registers(int32_t* row, int size) {
    if (size > Longest) return;
    Word words[Longest];
    Word sorted[Longest];
    PLESIO_UNROLL
    for (int j = 0; j < Longest; ++j) words[j] = {j < size ? row[j] : largest<int32_t>};
    sort_network(words, sorted);
    PLESIO_UNROLL
    for (int j = 0; j < Longest; ++j) {
      if (j < size) row[j] = sorted[j].value;
    }
  }

  int32_t staged_[capacity];
};

}  // namespace plesio::detail
