// The schedule that gives each query all lanes in turn. What only needs one lane, which is to
// prepare a query and to write its results, a whole batch does side by side.
#pragma once

#include <new>

#include <plesio/detail/shapes/reader.hpp>

namespace plesio::detail::shapes {

/// The kernel. See Occupancy. Its task has:
///
///     Query prepare(search, ShapeQuery)
///     Found find(lanes, search, query)     with the last query's result too, if it `guesses`
///     void write(search, query, found)
template <class Scalar, class Task>
struct OneByOne {
  struct Turn {
    typename Task::Query query;
    typename Task::Found found;
  };

  union Storage {
    PLESIO_INLINE Storage() {}  // NOLINT(modernize-use-equals-default): that one would be deleted.

    Turn turns[lane_count];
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
      new (&storage.turns[lane].query)
          typename Task::Query(task.prepare(search, search.point_query(item, lane)));
    });
    lanes.sync();
    typename Task::Found found = {};
    for (Turn* turn = storage.turns; turn != storage.turns + bit_count(own); ++turn) {
      if constexpr (Lanes::is_serial && requires { task.prefetch_row(search, 0); }) {
        // One of the next batch at a time: all at once, they would wait for each other.
        const int64_t ahead = (item + 1) * search.batch + (turn - storage.turns);
        if (search.sorted != nullptr && ahead < search.queries.count)
          task.prefetch_row(search, search.sorted[ahead].index);
      }
      if constexpr (requires { Task::guesses; }) {
        found = task.find(lanes, search, turn->query, found);
      } else {
        found = task.find(lanes, search, turn->query);
      }
      on_lane(lanes, 0, [&] { turn->found = found; });
    }
    lanes.sync();
    each_in(lanes, own, [&](int lane) {
      task.write(search, storage.turns[lane].query, storage.turns[lane].found);
    });
  }

  ShapeSearch<Scalar> search;
  Task task;
};

}  // namespace plesio::detail::shapes
