// The search for one query's least shape, on any lanes. Such a query has a `tree`, a `bound(node)`,
// and `keys(lanes, leaf, reach)`: a key for each lane's shape, or infinity if it is out of reach.
#pragma once

#include <plesio/detail/shapes/tree.hpp>

namespace plesio::detail::shapes {

/// `key(lane)` for the lanes of `mask`, and infinity for the others.
template <class Scalar, LaneModel Lanes, class Key>
PLESIO_INLINE PerLane<Lanes, Scalar> keys_in(const Lanes& lanes, uint32_t mask, const Key& key) {
  auto keys = per_lane(lanes, [](int) { return infinity<Scalar>; });
  each_in(lanes, mask, [&](int lane) { keys[lane] = key(lane); });
  return keys;
}

/// The same for those whose own box has a `bound(box)` within reach.
template <LaneModel Lanes, class Scalar, class Bound, class Key>
PLESIO_INLINE auto keys_behind_boxes(const Lanes& lanes, const ShapeTree<Scalar>& tree,
                                     const Leaf<Scalar>& leaf, const Reach<Scalar>& reach,
                                     const Bound& bound, const Key& key) {
  const LeafBounds<Lanes, Scalar> boxes(lanes, tree, leaf);
  const uint32_t near = lanes.vote([&](int lane) { return bound(boxes[lane]) <= reach.bound(); });
  return keys_in<Scalar>(lanes, leaf.own & near, key);
}

template <class Scalar>
struct LeastShape : Candidate<Scalar> {
  int32_t position = -1;
};

/// The least shape by (key, index) with a key of at most `limit`. With `takes_any`, the least of
/// the first leaf that has one.
template <LaneModel Lanes, class Scalar, class Query>
PLESIO_INLINE LeastShape<Scalar> least_shape(const Lanes& lanes, const Query& query, Scalar limit,
                                             bool takes_any = false) {
  auto reach = Reach<Scalar>::within(limit);
  int32_t position = -1;
  auto cursor = cursor_in<Order::stacked>(lanes, query.tree, query);
  for (int32_t which = 0; (which = cursor.next_leaf(reach)) != no_leaf;) {
    const Leaf<Scalar> leaf = query.tree.leaf(which);
    const auto keys = query.keys(lanes, leaf, reach);
    // The shapes that pad a leaf repeat a real one, so they change nothing.
    if (!lanes.any([&](int lane) { return is_at_most(keys[lane], reach.bound()); })) continue;
    const auto key =
        bit_cast<Scalar>(lanes.min([&](int lane) { return bit_cast<Bits<Scalar>>(keys[lane]); }));
    const int32_t index = lanes.min([&](int lane) {
      return leaf.indices[lane] | (is_at_most(keys[lane], key) ? 0 : largest<int32_t>);
    });
    if (const Candidate<Scalar> own{index, key}; lanes.uniform(own < reach.worst)) {
      reach.worst = own;
      position = which * fanout +
                 lowest_bit(lanes.vote([&](int lane) { return leaf.indices[lane] == index; }));
    }
    if (takes_any) break;
  }
  return {reach.worst, position};
}

}  // namespace plesio::detail::shapes
