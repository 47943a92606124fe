#pragma once

#include <plesio/detail/search/candidate.hpp>

namespace plesio::detail {

/// The least items so far, sorted across the lanes: lane j holds the places j, 32 + j, and so on.
template <LaneModel Lanes, class Item, int Depth = 1>
class SortedLanes {
 public:
  PLESIO_INLINE explicit SortedLanes(const Lanes& lanes) : lanes_(lanes) {
    fill([](int) { return Item::none(); });
  }

  /// Starts from `at(place)`, which ascend.
  template <class At>
  PLESIO_INLINE void fill(const At& at) {
    each_place([&](int place, Item& item) { item = at(place); });
  }

  /// Calls `body(place, item)` on the lane that holds it.
  template <class Body>
  PLESIO_INLINE void each_place(const Body& body) {
    PLESIO_UNROLL
    for (int row = 0; row < Depth; ++row) {
      lanes_.each([&](int lane) { body(row * lane_count + lane, rows_[row][lane]); });
    }
  }

  PLESIO_INLINE Item operator[](int place) const {
    return lanes_.from(place % lane_count, [&](int lane) {
      return Item::select(place < lane_count, rows_[0][lane], rows_[Depth - 1][lane]);
    });
  }

  PLESIO_INLINE int count_real() const {
    int count = 0;
    PLESIO_UNROLL
    for (int row = 0; row < Depth; ++row) {
      count += bit_count(lanes_.vote([&](int lane) { return rows_[row][lane].is_real(); }));
    }
    return count;
  }

  /// Takes in `item(lane)` for each lane of `mask`. Places from `used` on may be left behind.
  template <class Items>
  PLESIO_INLINE void take(uint32_t mask, const Items& item, int used = lane_count) {
    const auto items = per_lane(lanes_, [&](int lane) {
      return Item::select(has_lane(mask, lane), item(lane), Item::none());
    });
    if constexpr (Depth == 1) {
      if (bit_count(mask) > most_one_by_one) return merge(items);
    }
    PLESIO_UNROLL_BY(1)
    for (; mask != 0; mask &= mask - 1) {
      insert(lanes_.from(lowest_bit(mask), [&](int lane) { return items[lane]; }), used);
    }
  }

 private:
  static_assert(Depth <= 2);

  using Row = PerLane<Lanes, Item>;

  static constexpr int most_one_by_one = 10;
  // Wide items belong to kernels that need their registers and instruction cache for other work.
  static constexpr int unrolled = Item::is_narrow ? 5 : 1;

  PLESIO_INLINE void insert(const Item& item, int used) {
    PLESIO_UNROLL
    for (int row = Depth - 1; row >= 0; --row) {
      if (row != 0 && used <= row * lane_count) continue;
      // The last lane passes on its item of the row before.
      const Row previous = lanes_.shuffle([](int lane) { return lane - 1; },
                                          [&](int lane) {
                                            return Item::select(lane == lane_count - 1,
                                                                rows_[0][lane], rows_[row][lane]);
                                          });
      lanes_.each([&](int lane) {
        Item& own = rows_[row][lane];
        const bool moves_up = (row + lane != 0) & (item < previous[lane]);
        own = Item::select(moves_up, previous[lane], Item::select(item < own, item, own));
      });
    }
  }

  /// Bitonic: the lesser halves of two sorted lists, one of them reversed, rise and then fall.
  PLESIO_INLINE void merge(Row batch) {
    PLESIO_UNROLL_BY(unrolled)
    for (int size = 2; size <= lane_count; size *= 2) {
      exchange(batch, size - 1);
      PLESIO_UNROLL_BY(unrolled)
      for (int flip = size / 4; flip > 0; flip /= 2) exchange(batch, flip);
    }
    Row& own = rows_[0];
    batch = across(batch, lane_count - 1);
    lanes_.each([&](int lane) {
      own[lane] = Item::select(batch[lane] < own[lane], batch[lane], own[lane]);
    });
    PLESIO_UNROLL_BY(unrolled)
    for (int flip = lane_count / 2; flip > 0; flip /= 2) exchange(own, flip);
  }

  /// Of two lanes that differ in the bits of `flip`, the first gets the lesser item.
  PLESIO_INLINE void exchange(Row& row, int flip) const {
    const Row other = across(row, flip);
    lanes_.each([&](int lane) {
      const bool is_first = lane < (lane ^ flip);
      // Wide keys may be equal and yet differ, as 0 and -0 do, so ties must leave both in place.
      const bool swaps = Item::is_narrow ? (other[lane] < row[lane]) == is_first
                         : is_first      ? other[lane] < row[lane]
                                         : row[lane] < other[lane];
      row[lane] = Item::select(swaps, other[lane], row[lane]);
    });
  }

  PLESIO_INLINE Row across(const Row& row, int flip) const {
    return lanes_.shuffle([&](int lane) { return lane ^ flip; },
                          [&](int lane) { return row[lane]; });
  }

  const Lanes& lanes_;
  Row rows_[Depth];
};

}  // namespace plesio::detail
