// A warp per query: a set of lanes serves one query, each lane with one point at a time.
#pragma once

#include <plesio/detail/search/cursor.hpp>
#include <plesio/detail/search/near.hpp>
#include "tree/single/collectors.hpp"

namespace plesio::detail {

/// The source of the leaves in reach, from the query's home leaf outward.
template <class N>
struct LeavesOfOne {
  template <LaneModel Lanes, class Scalar, class Collector>
  PLESIO_INLINE static void run(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                                const Query<Scalar>& query, int32_t position, int32_t /*slice*/,
                                Collector& collector) {
    const KeyedTree<Scalar>& tree = arguments.tree;
    const NearPoint<Scalar, N> near{query.point};
    int32_t leaf =
        lanes.uniform(arguments.is_self_search() ? node_at(position, 0)
                                                 : tree.home_leaf(lanes, query.point, query.cloud,
                                                                  query.first, query.last));
    TreeCursor<Lanes, Scalar, NearPoint<Scalar, N>, Order::exact> cursor(
        lanes, tree, near, query.first, query.last, arguments.search.by_index, leaf);
    for (; leaf != no_leaf; leaf = cursor.next_leaf(collector.reach())) {
      const int32_t base = leaf * fanout;
      PerLane<Lanes, Scalar> distances;
      PerLane<Lanes, int32_t> indices;
      lanes.each([&](int lane) {
        const Point<Scalar> p = tree.points[base + lane];
        distances[lane] = near.key(p);
        indices[lane] = p.index;
      });
      offer(
          lanes, arguments.search, query, collector, distances,
          [&](int lane) { return (base + lane >= query.first) & (base + lane <= query.last); },
          [&](int lane) { return indices[lane]; });
    }
  }
};

/// The source of all rows, in any number of dimensions. The native path has its own, with tiles
/// that a block shares.
template <class N>
struct RowsOfOne {
  template <LaneModel Lanes, class Scalar, class Collector>
  PLESIO_INLINE static void run(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                                const Query<Scalar>& query, int32_t /*position*/, int32_t slice,
                                Collector& collector) {
    const SearchParameters<Scalar>& search = arguments.search;
    const Cloud<Scalar> cloud = search.points[query.cloud];
    const Coordinates<Scalar> own = search.queries[query.cloud][query.point.index];
    const Span rows = arguments.slice_of(cloud.size, slice);
    for (int64_t base = rows.begin; base < rows.end(); base += lane_count) {
      if (!collector.reach().wants_more(static_cast<int32_t>(base))) return;
      const auto index = [&](int lane) {
        return static_cast<int32_t>(smaller<int64_t>(base + lane, rows.end() - 1));
      };
      PerLane<Lanes, Scalar> distances;
      if (cloud.dimensions <= 3) {
        lanes.each([&](int lane) {
          distances[lane] = distance_in<N>(query.point, cloud.load(index(lane)));
        });
      } else {
        sum_in_order(cloud.dimensions, distances.values, [&](int64_t c, Scalar* sums) {
          lanes.each([&](int lane) {
            sums[lane % Lanes::held] += N::term(own[c] - cloud[index(lane)][c]);
          });
        });
      }
      offer(
          lanes, search, query, collector, distances,
          [&](int lane) { return base + lane < rows.end(); }, index);
    }
  }
};

template <LaneModel Lanes, class Scalar, class Source, class Collector>
struct SearchOneByOne {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = query_warps};

  PLESIO_INLINE int64_t items() const {
    return int64_t{arguments.query_count()} * arguments.slices;
  }

  double nanoseconds() const { return arguments.scan_nanoseconds(); }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* memory,
                                int64_t item) const {
    const bool is_split = !Lanes::is_native && arguments.slices != 1;
    const auto slice = static_cast<int32_t>(is_split ? item / arguments.query_count() : 0);
    const int32_t position = arguments.position(is_split ? item % arguments.query_count() : item);
    const Query<Scalar> query = arguments.search.query(position, arguments.sorted_queries);
    if (!query.has_row()) return;
    Collector collector(lanes, arguments, query, memory);
    if (query.can_match()) Source::run(lanes, arguments, query, position, slice, collector);
    collector.finish(slice);
  }

  KernelArguments<Scalar> arguments;
};

/// Takes every slice's best, then every slice's second best, until a round adds nothing.
template <LaneModel Lanes, class Scalar>
struct MergeSlices {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = query_warps,
                                       .resident_warps = query_warps};

  PLESIO_INLINE int64_t items() const { return arguments.search.queries.rows; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* memory,
                                int64_t row) const {
    constexpr int loads = Lanes::is_serial ? 1 : 4;  // In flight.
    const Query<Scalar> query = arguments.search.query(static_cast<int32_t>(row));
    BestOfOne<Lanes, Scalar> best(lanes, arguments, query, memory);
    uint32_t added = ~0U;
    for (int32_t j = 0; j < arguments.search.kept && added != 0; ++j) {
      added = 0;
      for (int32_t first = 0; first < arguments.slices; first += loads * lane_count) {
        PerLane<Lanes, Candidate<Scalar>> heads[loads];
        PLESIO_UNROLL
        for (int i = 0; i < loads; ++i) {
          heads[i] = per_lane(lanes, [&](int lane) {
            const int32_t slice = first + i * lane_count + lane;
            return slice < arguments.slices ? arguments.partial(query.row, j, slice)
                                            : Candidate<Scalar>::none();
          });
        }
        PLESIO_UNROLL
        for (const auto& head : heads) {
          const uint32_t better =
              lanes.vote([&](int lane) { return head[lane] < best.reach().worst; });
          best.add(better, [&](int lane) { return head[lane]; });
          added |= better;
        }
      }
    }
    best.write_row();
  }

  KernelArguments<Scalar> arguments;
};

}  // namespace plesio::detail
