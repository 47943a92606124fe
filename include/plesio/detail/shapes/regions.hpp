// Searches for the shapes whose bounds touch a box.
#pragma once

#include <plesio/detail/lanes/array.hpp>
#include <plesio/detail/shapes/images.hpp>
#include <plesio/detail/shapes/proximity.hpp>
#include <plesio/detail/shapes/tree.hpp>
#include <plesio/match.hpp>

namespace plesio::detail::shapes {

/// The key is zero in a region, and infinite outside.
template <class Scalar>
struct InRegion {
  PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
    return touch(node.boxes[node.lane], region) ? 0 : infinity<Scalar>;
  }

  Box<Scalar> region;
};

/// For one thread: calls `visit(position)` for the shapes whose bounds touch a region, in order.
template <class Scalar, class Visit>
PLESIO_INLINE Next each_in_region(const ShapeTree<Scalar>& tree, const Box<Scalar>& region,
                                  const Visit& visit) {
  const ArrayLanes lanes;
  auto cursor = cursor_in<Order::position>(lanes, tree, InRegion<Scalar>{region});
  for (int32_t which = 0; (which = cursor.next_leaf(Reach<Scalar>::within(0))) != no_leaf;) {
    const Leaf<Scalar> leaf = tree.leaf(which);
    const LeafBounds<ArrayLanes, Scalar> boxes(lanes, tree, leaf);
    uint32_t touched = leaf.own & lanes.vote([&](int lane) { return touch(boxes[lane], region); });
    for (; touched != 0; touched &= touched - 1) {
      if (visit(which * fanout + lowest_bit(touched)) == Next::stop) return Next::stop;
    }
  }
  return Next::go_on;
}

/// The least of the shapes that hold a point, by (index, shift).
template <class Scalar>
struct Holder {
  PLESIO_INLINE void offer(const ShapeTree<Scalar>& tree, int32_t at, const Image<Scalar>& image,
                           const Vector3<Scalar>& p) {
    const ImageId own{tree.indices[at], image.shift};
    if (!(own < id)) return;
    const bool is_inside = tree.kind == Kind::tetrahedra
                               ? holds(tree.shape(at, Kind::tetrahedra), p)
                               : overlap(Shape<Scalar>::point(p), tree.shape(at), image.offset);
    if (is_inside) *this = {own, at};
  }

  /// The same for a tetrahedron, unless it takes the exact test. Then it returns false.
  PLESIO_INLINE bool try_offer(const ShapeTree<Scalar>& tree, int32_t at,
                               const Vector3<Scalar>& p) {
    const int32_t own = tree.indices[at];
    if (own >= id.index) return true;
    const Guess guess = guess_in_tetrahedron(tree.shape(at, Kind::tetrahedra), p);
    if (guess == Guess::yes) *this = {{own, {}}, at};
    return guess != Guess::unsure;
  }

  PLESIO_INLINE int32_t index() const { return position < 0 ? -1 : id.index; }

  PLESIO_INLINE Nearest<Scalar> place(const ShapeTree<Scalar>& tree,
                                      const Vector3<Scalar>& p) const {
    return position < 0 || corners_of(tree.kind) == 0 ? Nearest<Scalar>{}
                                                      : locate_in(tree.shape(position), p);
  }

  ImageId id = {largest<int32_t>, {}};
  int32_t position = -1;
};

}  // namespace plesio::detail::shapes
