// The second search of most periodic queries on a GPU: a short row, and only images that touch the
// points' own. The lanes hold the row, and insert the few points that beat it one by one.
#pragma once

#include <plesio/detail/search/cursor.hpp>
#include "select/sorted_lanes.hpp"
#include "tree/periodic/arguments.hpp"

namespace plesio::detail {

/// An index and a shift of at most one cell along each axis, as a number that orders as they do.
struct NearId {
  PLESIO_INLINE static int64_t of(int32_t index, const Shift& shift) {
    return int64_t{index} << 32 | (0b010101 + 16 * shift.x + 4 * shift.y + shift.z);
  }

  PLESIO_INLINE static int32_t index(int64_t id) { return static_cast<int32_t>(id >> 32); }

  PLESIO_INLINE static Shift shift(int64_t id) {
    const auto code = static_cast<int>(id);
    return {(code >> 4 & 3) - 1, (code >> 2 & 3) - 1, (code & 3) - 1};
  }
};

template <LaneModel Lanes, class Scalar>
struct SearchNearImages {
  using Item = Candidate<Scalar, int64_t>;
  using Row = SortedLanes<Lanes, Item, 2>;

  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = 4,
                                       .resident_warps = sizeof(Scalar) == 4 ? 48 : 16};

  PLESIO_INLINE int64_t items() const { return arguments.counts->near_queries; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t item) const {
    const ImageQuery look = arguments.near_look(item);
    const Query<Scalar> query = arguments.search.query(look.row);
    Row row(lanes);
    row.fill([&](uint32_t column) {
      const Candidate<Scalar> found =
          column < arguments.k ? arguments.found(query, column) : Candidate<Scalar>::none();
      return Item{NearId::of(found.index, {}), found.key};
    });

    bool has_changed = false;
    const ImageRange range = look.range();
    for (int32_t x = range.low[0]; x <= range.high[0]; ++x) {
      for (int32_t y = range.low[1]; y <= range.high[1]; ++y) {
        for (int32_t z = range.low[2]; z <= range.high[2]; ++z) {
          if (!is_zero({x, y, z})) has_changed |= search_image(lanes, query, {x, y, z}, row);
        }
      }
    }
    if (has_changed) write(lanes, query, row);
  }

  /// Returns whether it has added to the row.
  PLESIO_INLINE bool search_image(const Lanes& lanes, const Query<Scalar>& query,
                                  const Shift& shift, Row& row) const {
    const NearImage<Scalar> near{position_of(query.point),
                                 arguments.periodicity.lattice.translation(shift)};
    TreeCursor<Lanes, Scalar, NearImage<Scalar>, Order::coarse> cursor(
        lanes, arguments.tree, near, query.first, query.last, arguments.search.by_index);
    for (bool has_added = false;;) {
      const Item worst = row[arguments.k - 1];
      const Reach<Scalar> reach = arguments.reach(query, {NearId::index(worst.index), worst.key});
      const int32_t leaf = cursor.next_leaf(reach);
      if (leaf == no_leaf) return has_added;
      const auto hits = per_lane(lanes, [&](int lane) {
        const Point<Scalar> p = arguments.tree.points[leaf * fanout + lane];
        return Candidate<Scalar>{p.index, near.key(p)};
      });
      const uint32_t better = lanes.vote([&](int lane) {
        const int32_t at = leaf * fanout + lane;
        return (at >= query.first) & (at <= query.last) &
               reach.admits(hits[lane].key, hits[lane].index);
      });
      row.take(
          better,
          [&](int lane) {
            return Item{NearId::of(hits[lane].index, shift),
                        reach.candidate(hits[lane].key, 0).key};
          },
          arguments.k);
      has_added |= better != 0;
    }
  }

  PLESIO_INLINE void write(const Lanes& lanes, const Query<Scalar>& query, Row& row) const {
    row.each_place([&](uint32_t column, const Item& item) {
      if (column >= arguments.k) return;
      arguments.write(query, column, {NearId::index(item.index), item.key},
                      NearId::shift(item.index));
    });
    const uint32_t count = smaller<uint32_t>(row.count_real(), arguments.k);
    on_lane(lanes, 0, [&] { arguments.search.rows.set_count(query.row, count); });
  }

  ImageArguments<Scalar> arguments;
};

}  // namespace plesio::detail
