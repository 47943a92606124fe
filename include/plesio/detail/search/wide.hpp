// What a cursor looks for under a wide metric, and one query's walk. See metric.hpp.
#pragma once

#include <plesio/detail/search/cursor.hpp>
#include <plesio/detail/search/queries.hpp>
#include <plesio/match.hpp>

namespace plesio::detail {

/// Padded with zeros. On a GPU, index it only with constants.
template <class Scalar>
struct alignas(16) WidePoint {
  template <class Row>
  PLESIO_INLINE static WidePoint of(const Row& row, int dimensions) {
    WidePoint p;
    PLESIO_UNROLL
    for (int c = 0; c < most_tree_dimensions; ++c) p.at[c] = c < dimensions ? row[c] : 0;
    return p;
  }

  PLESIO_INLINE static WidePoint of(const QuerySet<Scalar>& set, const Query<Scalar>& query) {
    return of(set.queries[query.cloud][query.point.index], set.metric.dimensions);
  }

  PLESIO_INLINE bool is_present() const {
    bool finite = true;
    PLESIO_UNROLL
    for (const Scalar x : at) finite &= is_finite(x);
    return finite;
  }

  PLESIO_INLINE Interval<Scalar> side(int c) const { return {at[c], at[c]}; }

  Scalar at[most_tree_dimensions];
};

template <class Scalar>
struct WideBox {
  PLESIO_INLINE Interval<Scalar> side(int c) const { return sides[c]; }

  Interval<Scalar> sides[most_tree_dimensions];
};

/// Coordinate c of a point of the tree. `further` is the address of its first further one.
template <class Scalar>
PLESIO_INLINE Scalar coordinate(int c, const Point<Scalar>& p, const Scalar* further) {
  return c == 0 ? p.x : c == 1 ? p.y : c == 2 ? p.z : further[(c - 3) * fanout];
}

/// Likewise for a node.
template <class Scalar>
PLESIO_INLINE Interval<Scalar> side(int c, const Box<Scalar>& box,
                                    const Interval<Scalar>* further) {
  if (c < 3) return {box.low[c], box.high[c]};
  const Interval<Scalar>& own = further[(c - 3) * fanout];
  return {own.low, own.high};
}

/// From a point or a box to each of 32 siblings.
template <class Lanes, class Scalar, class Region, class Boxes>
PLESIO_INLINE PerLane<Lanes, Scalar> distances_to_boxes(const Lanes& lanes,
                                                        const PointMetric<Scalar>& metric,
                                                        const Region& region, const Boxes& boxes,
                                                        const Interval<Scalar>* further) {
  return metric.distances(lanes, [&](int c, int lane) {
    return separation(region.side(c), side(c, boxes[lane], further + lane));
  });
}

template <class Scalar>
struct NearWidePoint {
  static constexpr bool measures_siblings = true;

  template <class Lanes, class Boxes>
  PLESIO_INLINE PerLane<Lanes, Scalar> bounds(const Lanes& lanes, const Boxes& boxes,
                                              const Interval<Scalar>* further) const {
    return distances_to_boxes(lanes, metric, point, boxes, further);
  }

  template <class Lanes, class Boxes>
  PLESIO_INLINE PerLane<Lanes, Scalar> orders(const Lanes& /*lanes*/, const Boxes& /*boxes*/,
                                              const Interval<Scalar>* /*further*/,
                                              const PerLane<Lanes, Scalar>& bounds) const {
    return bounds;
  }

  template <class Lanes, class Points>
  PLESIO_INLINE PerLane<Lanes, Scalar> keys(const Lanes& lanes, const Points& points,
                                            const Scalar* further) const {
    return metric.distances(lanes, [&](int c, int lane) {
      return separation(point.at[c], coordinate(c, points[lane], further + lane));
    });
  }

  /// Of one node, for one lane.
  PLESIO_INLINE Scalar bound(const Tree<Scalar>& tree, int level, int32_t node) const {
    const Box<Scalar> box = tree.box(level, node);
    const Interval<Scalar>* further = tree.further_under(level, node / fanout) + node % fanout;
    return metric.distance([&](int c) { return separation(point.side(c), side(c, box, further)); });
  }

  /// No point of the node has a greater key. The way round a period is longest where the direct
  /// one is shortest, so the two ends of each Separation change places.
  PLESIO_INLINE Scalar farthest(const Tree<Scalar>& tree, int level, int32_t node) const {
    const Box<Scalar> box = tree.box(level, node);
    const Interval<Scalar>* further = tree.further_under(level, node / fanout) + node % fanout;
    return metric.distance([&](int c) {
      const Separation<Scalar> apart = separation(point.side(c), side(c, box, further));
      return Separation<Scalar>{apart.most, apart.least};
    });
  }

  const PointMetric<Scalar>& metric;
  const WidePoint<Scalar>& point;
};

/// Near any of the queries of a packet, which lie in `region`.
template <class Scalar>
struct NearWideBox {
  static constexpr bool measures_siblings = true;

  template <class Lanes, class Boxes>
  PLESIO_INLINE PerLane<Lanes, Scalar> bounds(const Lanes& lanes, const Boxes& boxes,
                                              const Interval<Scalar>* further) const {
    return distances_to_boxes(lanes, metric, region, boxes, further);
  }

  template <class Lanes, class Boxes>
  PLESIO_INLINE PerLane<Lanes, Scalar> orders(const Lanes& lanes, const Boxes& boxes,
                                              const Interval<Scalar>* further,
                                              const PerLane<Lanes, Scalar>& /*bounds*/) const {
    return distances_to_boxes(lanes, metric, center, boxes, further);
  }

  const PointMetric<Scalar>& metric;
  const WideBox<Scalar>& region;
  const WidePoint<Scalar>& center;
};

/// Calls `visit(own, distances, points)` for each leaf within `reach()`, until it returns
/// `Next::stop`. The lanes of `own` hold points of the query's cloud. `enters` is the cursor's, if
/// any.
template <Order ChildOrder, LaneModel Lanes, class Scalar, class Reaches, class Visit,
          class... Enters>
PLESIO_INLINE Next walk_wide(const Lanes& lanes, const Tree<Scalar>& tree,
                             const NearWidePoint<Scalar>& near, const Query<Scalar>& query,
                             const Reaches& reach, const Visit& visit, const Enters&... enters) {
  if (!lanes.uniform(query.can_match() && near.point.is_present())) return Next::go_on;
  TreeCursor<Lanes, Scalar, NearWidePoint<Scalar>, ChildOrder> cursor(
      lanes, tree, near, query.first, query.last, reach().by_index);
  for (int32_t leaf = 0; (leaf = cursor.next_leaf(reach(), enters...)) != no_leaf;) {
    const auto points = one_for_each_lane(lanes, tree.points + leaf * fanout);
    const Next next = visit(positions_within(leaf * fanout, query.first, query.last),
                            near.keys(lanes, points, tree.further_in(leaf)), points);
    if (next == Next::stop) return next;
  }
  return Next::go_on;
}

/// Calls `visit(index, distance)` on the first lane for each point within the query's limit, in the
/// order of the tree's storage. It returns a Next.
template <LaneModel Lanes, class Scalar, class Visit>
PLESIO_INLINE void each_wide_match(const Lanes& lanes, const Tree<Scalar>& tree,
                                   const NearWidePoint<Scalar>& near, const Query<Scalar>& query,
                                   const Visit& visit) {
  walk_wide<Order::position>(
      lanes, tree, near, query, [&] { return Reach<Scalar>::within(query.limit); },
      [&](uint32_t own, const PerLane<Lanes, Scalar>& distances, const auto& points) {
        uint32_t hits =
            own & lanes.vote([&](int lane) { return is_at_most(distances[lane], query.limit); });
        for (; hits != 0; hits &= hits - 1) {
          const Candidate<Scalar> hit = lanes.from(lowest_bit(hits), [&](int lane) {
            return Candidate<Scalar>{points[lane].index, distances[lane]};
          });
          const int stops = lanes.from(0, [&](int lane) {
            return static_cast<int>(lane == 0 && visit(hit.index, hit.key) == Next::stop);
          });
          if (stops != 0) return Next::stop;
        }
        return Next::go_on;
      });
}

}  // namespace plesio::detail
