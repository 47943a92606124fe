// The schedule that gives each query all lanes in turn. What only needs one lane, which is to
// prepare a query and to write its results, a whole batch does side by side.
#pragma once

#include <plesio/detail/shapes/reader.hpp>

namespace plesio::detail::shapes {

/// The kernel. See Occupancy. Its task has:
///
///     Query prepare(search, ShapeQuery)
///     Found find(lanes, search, query)
///     void write(search, query, found)
template <class Scalar, class Task>
struct OneByOne {
  union Storage {
    PLESIO_INLINE Storage() {}  // NOLINT(modernize-use-equals-default): that one would be deleted.

    typename Task::Query queries[lane_count];
  };

  static constexpr Occupancy occupancy{.warps_per_block = 2,
                                       .resident_warps = Task::resident_warps * 4 / sizeof(Scalar),
                                       .loops = false};

  PLESIO_INLINE int64_t items() const { return search.batches(); }

  template <LaneModel Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    const uint32_t own = search.lanes_in(item);
    each_in(lanes, own, [&](int lane) {
      storage.queries[lane] = task.prepare(search, search.point_query(item, lane));
    });
    lanes.sync();
    PerLane<Lanes, typename Task::Found> all;
    for (int turn = 0; turn < bit_count(own); ++turn) {
      const typename Task::Found found = task.find(lanes, search, storage.queries[turn]);
      on_lane(lanes, turn, [&] { all[turn] = found; });
    }
    each_in(lanes, own, [&](int lane) { task.write(search, storage.queries[lane], all[lane]); });
  }

  ShapeSearch<Scalar> search;
  Task task;
};

}  // namespace plesio::detail::shapes
