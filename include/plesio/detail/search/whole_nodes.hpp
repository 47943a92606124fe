// What lets a count take a node whole, so that its time follows a ball's surface and not its
// volume.
//
// Rounding is monotonic, so the point formula on a box's farthest corner is never below the
// distance to a point in the box. A node does not tell which points it holds. So counts exclude
// none as they walk, and start from minus `own_matches`.
#pragma once

#include <plesio/detail/search/queries.hpp>

namespace plesio::detail {

/// A quick test that is the same for all queries. A leaf is as quickly measured as tested.
template <class Scalar>
PLESIO_INLINE bool may_be_whole(const Box<Scalar>& box, int level, Scalar limit,
                                Norm norm = Norm::l2) {
  if (level == 0) return false;
  const auto half = [&](int c) { return (box.high[c] - box.low[c]) / 2; };
  return length_in(norm, Vector3<Scalar>{half(0), half(1), half(2)}) <= limit;
}

/// Along each axis, the most that `|(point - query) + shift|` can be for a point of the box.
template <class Scalar>
PLESIO_INLINE Vector3<Scalar> farthest_corner(const Box<Scalar>& box, const Point<Scalar>& query,
                                              const Vector3<Scalar>& shift) {
  const auto along = [&](int c, Scalar from, Scalar by) {
    return larger(absolute(plus(minus(box.low[c], from), by)),
                  absolute(plus(minus(box.high[c], from), by)));
  };
  return {along(0, query.x, shift.x), along(1, query.y, shift.y), along(2, query.z, shift.z)};
}

/// In open space.
template <class Scalar>
PLESIO_INLINE Scalar farthest_squared_distance(const Box<Scalar>& box, const Point<Scalar>& query) {
  return length_in(Norm::l2, farthest_corner(box, query, {}));
}

/// How many of the positions from `first` to `last` a node holds; it must hold some. Zero if any is
/// an absent point. Those end their cloud, so on each level only one node has both kinds.
template <class Scalar>
PLESIO_INLINE int32_t whole_size(const Tree<Scalar>& tree, int level, int32_t node, int32_t first,
                                 int32_t last) {
  const int bits = fanout_bits * (level + 1);
  const int32_t begin = node << bits;
  const int32_t end = smaller(last, begin + ((1 << bits) - 1));
  return tree.points[end].is_present() ? end - larger(first, begin) + 1 : 0;
}

/// One if `exclude_self` drops a match of the query. `distance(point)` measures a row of its cloud,
/// and is spared where the queries are the points.
template <class Scalar, class Distance>
PLESIO_INLINE int32_t own_matches(const QuerySet<Scalar>& set, const Query<Scalar>& query,
                                  bool is_self_search, const Distance& distance) {
  if (!set.exclude_self || !query.can_match()) return 0;
  if (is_self_search) return 1;
  const Cloud<Scalar> cloud = set.points[query.cloud];
  const Point<Scalar> own = cloud.point(query.point.index);
  return own.is_present() && is_at_most(distance(own), query.limit) ? 1 : 0;
}

}  // namespace plesio::detail
