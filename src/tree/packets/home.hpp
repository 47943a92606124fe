// Where a packet starts in a tree of up to 3 dimensions, and how far it looks at first.
#pragma once

#include "tree/packets/schedule.hpp"

namespace plesio::detail {

/// The queries' own leaf in a self search, and else that in which the middle one would be.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE int32_t home_leaf(const Packet<Lanes, Scalar>& packet, int32_t first, int32_t last) {
  if (packet.arguments.is_self_search()) return node_at(packet.start, 0);
  const Lanes& lanes = packet.lanes;
  const int middle =
      has_lane(packet.matching, lane_count / 2) ? lane_count / 2 : lowest_bit(packet.matching);
  const Point<Scalar> p = lanes.from(middle, [&](int lane) { return packet.queries[lane].point; });
  return lanes.uniform(packet.arguments.tree.home_leaf(lanes, p, packet.cloud, first, last));
}

/// The mean squared distance of a leaf's points from their center.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE Scalar variance_of(const Lanes& lanes, const Tree<Scalar>& tree, int32_t leaf) {
  const auto points = per_lane(lanes, [&](int lane) { return tree.points[leaf * fanout + lane]; });
  const auto mean = [&](const auto& value) { return lanes.sum(value) / fanout; };
  const Point<Scalar> center{mean([&](int lane) { return points[lane].x; }),
                             mean([&](int lane) { return points[lane].y; }),
                             mean([&](int lane) { return points[lane].z; }), 0};
  return mean([&](int lane) { return squared_distance(points[lane], center); });
}

/// The key of a ball with the volume of a Euclidean one.
template <class Scalar>
PLESIO_INLINE Scalar guess_in(Norm norm, Scalar squared_radius) {
  if (norm == Norm::l2) return squared_radius;
  return std::sqrt(squared_radius) * (norm == Norm::l1 ? 1.46F : 0.81F);
}

/// Returns the lanes whose limit was higher.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE uint32_t lower_limits(const Lanes& lanes, PerLane<Lanes, Query<Scalar>>& queries,
                                    Scalar guess) {
  const uint32_t guessing = lanes.vote([&](int lane) { return guess < queries[lane].limit; });
  lanes.each([&](int lane) { queries[lane].limit = smaller(queries[lane].limit, guess); });
  return guessing;
}

}  // namespace plesio::detail
