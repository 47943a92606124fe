// The sources of one query. `run` returns false if it gave up.
#pragma once

#include <plesio/detail/search/near.hpp>
#include <plesio/detail/search/wide.hpp>
#include "tree/single/collectors.hpp"

namespace plesio::detail {

/// Counts the leaves of a walk. Now and then it estimates from a sample how many are still in
/// reach.
class PruningWatch {
 public:
  PLESIO_INLINE explicit PruningWatch(const Patience& patience)
      : patience_(patience),
        next_look_(patience.leaves == 0 ? -1 : larger(patience.leaves / 32, 32)) {}

  template <LaneModel Lanes, class Scalar, class InReach>
  PLESIO_INLINE bool gives_up(const Lanes& lanes, const Query<Scalar>& query,
                              const InReach& is_in_reach) {
    if (++visited_ != next_look_) return false;
    if (visited_ >= patience_.leaves) return true;
    next_look_ = smaller(2 * next_look_, patience_.leaves);
    const int32_t first = node_at(query.first, 0);
    const int64_t leaves = node_at(query.last, 0) - first + 1;
    const int sampled = bit_count(lanes.vote([&](int lane) {
      return is_in_reach(first + static_cast<int32_t>(leaves * golden_fraction(lane) >> 32));
    }));
    return sampled >= fewest_telling && sampled * leaves > int64_t{patience_.leaves} * lane_count;
  }

 private:
  static constexpr int fewest_telling = 4;

  const Patience& patience_;
  int32_t next_look_;
  int32_t visited_ = 0;
};

/// Whether a walk opens a node that is in reach.
template <class Collector, class... Node>
PLESIO_INLINE bool enters_node(Collector& collector, const Node&... node) {
  if constexpr (takes_whole_nodes<Collector>) {
    return !collector.takes_whole(node...);
  } else {
    return true;
  }
}

/// The leaves in reach, from the query's home leaf outward.
struct LeavesOfOne {
  static constexpr bool walks = true;
  static constexpr bool is_wide = false;

  template <LaneModel Lanes, class Scalar, class Collector>
  PLESIO_INLINE static bool run(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                                const Query<Scalar>& query, int32_t position, int32_t /*slice*/,
                                Collector& collector) {
    const KeyedTree<Scalar>& tree = arguments.tree;
    const NearPoint<Scalar> near{query.point};
    int32_t leaf =
        lanes.uniform(arguments.is_self_search() ? node_at(position, 0)
                                                 : tree.home_leaf(lanes, query.point, query.cloud,
                                                                  query.first, query.last));
    TreeCursor<Lanes, Scalar, NearPoint<Scalar>, Order::exact> cursor(
        lanes, tree, near, query.first, query.last, arguments.search.by_index, leaf);
    PruningWatch watch(arguments.patience);
    const auto is_in_reach = [&](int32_t other) {
      const Box<Scalar> box = tree.box(0, other);
      return collector.reach().admits(near.bound(box), box.least_index);
    };
    const auto enters = [&](const Box<Scalar>& box, int level, int32_t node) {
      return enters_node(collector, box, level, node,
                         [&] { return farthest_squared_distance(box, query.point); });
    };
    for (; leaf != no_leaf; leaf = cursor.next_leaf(collector.reach(), enters)) {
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
      if (Collector::shrinks_reach && watch.gives_up(lanes, query, is_in_reach)) return false;
    }
    return true;
  }
};

/// The same under a wide metric, from the root down.
struct WideLeavesOfOne {
  static constexpr bool walks = true;
  static constexpr bool is_wide = true;

  template <LaneModel Lanes, class Scalar, class Collector>
  PLESIO_INLINE static bool run(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                                const Query<Scalar>& query, int32_t /*position*/, int32_t /*slice*/,
                                Collector& collector) {
    const SearchParameters<Scalar>& search = arguments.search;
    const Tree<Scalar>& tree = arguments.tree;
    const auto point = WidePoint<Scalar>::of(search, query);
    const NearWidePoint<Scalar> near{search.metric, point};
    PruningWatch watch(arguments.patience);
    const auto is_in_reach = [&](int32_t leaf) {
      return collector.reach().admits(near.bound(tree, 0, leaf), tree.box(0, leaf).least_index);
    };
    const auto visit = [&](uint32_t own, const PerLane<Lanes, Scalar>& distances,
                           const auto& points) {
      offer(
          lanes, search, query, collector, distances, [&](int lane) { return has_lane(own, lane); },
          [&](int lane) { return points[lane].index; });
      const bool gives_up = Collector::shrinks_reach && watch.gives_up(lanes, query, is_in_reach);
      return gives_up ? Next::stop : Next::go_on;
    };
    const auto enters = [&](const Box<Scalar>& box, int level, int32_t node) {
      return enters_node(collector, box, level, node,
                         [&] { return near.farthest(tree, level, node); });
    };
    constexpr Order order = Collector::shrinks_reach ? Order::coarse : Order::position;
    return walk_wide<order>(
               lanes, tree, near, query, [&] { return collector.reach(); }, visit, enters) ==
           Next::go_on;
  }
};

/// All rows, in any number of dimensions. The native path has its own, with tiles
/// that a block shares.
template <class N>
struct RowsOfOne {
  static constexpr bool walks = false;

  template <LaneModel Lanes, class Scalar, class Collector>
  PLESIO_INLINE static bool run(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                                const Query<Scalar>& query, int32_t /*position*/, int32_t slice,
                                Collector& collector) {
    const SearchParameters<Scalar>& search = arguments.search;
    const Cloud<Scalar> cloud = search.points[query.cloud];
    const Coordinates<Scalar> own = search.queries[query.cloud][query.point.index];
    const Span rows = arguments.slice_of(cloud.size, slice);
    for (int64_t base = rows.begin; base < rows.end(); base += lane_count) {
      if (!collector.reach().wants_more(static_cast<int32_t>(base))) break;
      const auto index = [&](int lane) {
        return static_cast<int32_t>(smaller<int64_t>(base + lane, rows.end() - 1));
      };
      PerLane<Lanes, Scalar> distances;
      if (cloud.dimensions <= 3) {
        lanes.each([&](int lane) {
          distances[lane] = distance_in<N>(query.point, cloud.load(index(lane)));
        });
      } else {
        sum_in_order<N>(cloud.dimensions, distances.values, [&](int64_t c, Scalar* sums) {
          lanes.each([&](int lane) {
            Scalar& sum = sums[lane % Lanes::held];
            sum = N::join(sum, N::term(own[c] - cloud[index(lane)][c]));
          });
        });
      }
      offer(
          lanes, search, query, collector, distances,
          [&](int lane) { return base + lane < rows.end(); }, index);
    }
    return true;
  }
};

}  // namespace plesio::detail
