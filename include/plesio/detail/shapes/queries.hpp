// What one query looks for among shapes, on any lanes. Beside what a TreeCursor needs, a query has
// `keys(lanes, leaf, reach)`: a key for each lane's shape, or infinity if it is out of reach.
#pragma once

#include <plesio/detail/lanes/array.hpp>
#include <plesio/detail/shapes/images.hpp>
#include <plesio/detail/shapes/proximity.hpp>
#include <plesio/detail/shapes/ray.hpp>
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
struct ByBound {
  template <class Node>
  PLESIO_INLINE Scalar order(const Node& /*node*/, Scalar bound) const {
    return bound;
  }
};

template <class Scalar>
struct NearShapes : ByBound<Scalar> {
  PLESIO_INLINE Scalar to_box(const Box<Scalar>& box) const {
    return squared_distance(box, Point<Scalar>{p.x, p.y, p.z, 0});
  }

  PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
    const Scalar by_box = to_box(node.boxes[node.lane]);
    if (tree.cylinders == nullptr) return by_box;
    return greater(by_box, tree.cylinders[node.family][node.lane].bound(p));
  }

  template <LaneModel Lanes>
  PLESIO_INLINE auto keys(const Lanes& lanes, const Leaf<Scalar>& leaf,
                          const Reach<Scalar>& reach) const {
    if (tree.kind == Kind::triangles && (!Lanes::is_serial || Transposes<Lanes>)) {
      return per_lane(lanes, [&](int lane) {
        const Shape<Scalar> shape = leaf.shape(lane, Kind::triangles);
        return key_above_box(nearest_on_triangle(shape.at[0], shape.at[1], shape.at[2], p).key,
                             shape, p);
      });
    }
    return keys_behind_boxes(
        lanes, tree, leaf, reach, [&](const Box<Scalar>& box) { return to_box(box); },
        [&](int lane) { return nearest_in(leaf.shape(lane, tree.kind), p, {}).key; });
  }

  const ShapeTree<Scalar>& tree;
  Vector3<Scalar> p;
};

/// The same in one image of the tree.
template <class Scalar>
struct NearImage : ByBound<Scalar> {
  PLESIO_INLINE Scalar to_box(const Box<Scalar>& box) const {
    return squared_distance(box, region) *
           static_cast<Scalar>(larger(0.0, 1 - 16 * cell.relative_slack));
  }

  PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
    return to_box(node.boxes[node.lane]);
  }

  template <LaneModel Lanes>
  PLESIO_INLINE auto keys(const Lanes& lanes, const Leaf<Scalar>& leaf,
                          const Reach<Scalar>& reach) const {
    return keys_behind_boxes(
        lanes, tree, leaf, reach, [&](const Box<Scalar>& box) { return to_box(box); },
        [&](int lane) {
          const Shape<Scalar> shape = leaf.shape(lane, tree.kind);
          return nearest_in(shape, p, image_of(cell, shape, image).offset).key;
        });
  }

  const ShapeTree<Scalar>& tree;
  const ShapeCell<Scalar>& cell;
  Vector3<Scalar> p;
  Shift image;
  Box<Scalar> region;  // Around the point, moved the other way.
};

template <class Scalar>
struct PreparedRay : Ray<Scalar> {
  PLESIO_INLINE static PreparedRay of(const Ray<Scalar>& ray) {
    return {ray, Slabs<Scalar>::of(ray), Shear<Scalar>::of(ray)};
  }

  Slabs<Scalar> slabs;
  Shear<Scalar> shear;
};

/// The key is t.
template <class Scalar>
struct AlongRay : ByBound<Scalar> {
  PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
    return slabs.enter([&](int side, int axis) { return node.boxes.sides[side][axis][node.lane]; });
  }

  template <LaneModel Lanes>
  PLESIO_INLINE auto keys(const Lanes& lanes, const Leaf<Scalar>& leaf,
                          const Reach<Scalar>& reach) const {
    const auto exactly = [&](int lane) {
      return hit_on<Scalar>(leaf.shape(lane, tree.kind), ray).t;
    };
    if (tree.cylinders == nullptr) {
      const auto to_box = [&](const Box<Scalar>& box) {
        return slabs.enter(
            [&](int side, int axis) { return side == 0 ? box.low[axis] : box.high[axis]; });
      };
      return keys_behind_boxes(lanes, tree, leaf, reach, to_box, exactly);
    }
    const Shear<Scalar> shear = ray.shear;
    const auto guesses = per_lane(lanes, [&](int lane) {
      return shear.guess(
          [&](int corner, int axis) { return leaf.vectors[corner].rows[axis][lane]; });
    });
    const uint32_t crossed = lanes.vote([&](int lane) { return guesses[lane] != Guess::no; });
    return keys_in<Scalar>(lanes, leaf.own & crossed, [&](int lane) {
      if (guesses[lane] == Guess::unsure) return exactly(lane);
      return time_to_face<Scalar>(leaf.shape(lane, Kind::triangles), ray);
    });
  }

  const ShapeTree<Scalar>& tree;
  const PreparedRay<Scalar>& ray;
  Slabs<Scalar> slabs = ray.slabs;  // In registers.
};

/// The key is zero in a region, and infinite outside.
template <class Scalar>
struct InRegion : ByBound<Scalar> {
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
  auto cursor = cursor_in<Order::position>(lanes, tree, InRegion<Scalar>{{}, region});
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

/// The least shape by (key, index) with a key of at most `limit`. With `takes_any`, the least of
/// the first leaf that has one.
template <LaneModel Lanes, class Scalar, class Query>
PLESIO_INLINE Candidate<Scalar> least_shape(const Lanes& lanes, const Query& query, Scalar limit,
                                            bool takes_any = false) {
  auto reach = Reach<Scalar>::within(limit);
  auto cursor = cursor_in<Order::coarse>(lanes, query.tree, query);
  for (int32_t which = 0; (which = cursor.next_leaf(reach)) != no_leaf;) {
    const Leaf<Scalar> leaf = query.tree.leaf(which);
    const auto keys = query.keys(lanes, leaf, reach);
    // The shapes that pad a leaf repeat a real one, so they change nothing.
    if (!lanes.any([&](int lane) { return keys[lane] <= reach.bound(); })) continue;
    const auto key =
        bit_cast<Scalar>(lanes.min([&](int lane) { return bit_cast<Bits<Scalar>>(keys[lane]); }));
    const int32_t index = lanes.min(
        [&](int lane) { return leaf.indices[lane] | (keys[lane] == key ? 0 : largest<int32_t>); });
    reach.worst = smaller(reach.worst, Candidate<Scalar>{index, key});
    if (takes_any) break;
  }
  return reach.worst;
}

template <class Scalar>
struct ClosestImage {
  Candidate<Scalar> best = Candidate<Scalar>::none();
  Shift shift = {};
  bool is_refused = false;  // It would have to look at too many images.
};

/// The least by (key, index, shift). The nearest image of the tree tells which others are in reach.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE ClosestImage<Scalar> closest_in_cell(const Lanes& lanes,
                                                   const ShapeTree<Scalar>& tree,
                                                   const ShapeCell<Scalar>& cell,
                                                   const Vector3<Scalar>& p, Scalar limit) {
  const ImageFinder<Scalar> finder(cell, {p.x, p.y, p.z, 0});
  ClosestImage<Scalar> found{.is_refused = finder.is_too_far()};
  const Scalar room = ImagesNear<Scalar>::room_for(cell, finder, 0);
  const Shift home{finder.nearest(0), finder.nearest(1), finder.nearest(2)};
  ImagesNear<Scalar> others;
  for (bool is_first = true; !found.is_refused && (is_first || others.has_next());
       is_first = false) {
    const Shift image = is_first ? home : others.next();
    if (is_first || !is_zero(minus(image, home))) {
      const NearImage<Scalar> near{{}, tree,  cell,
                                   p,  image, cell.moved_back(box_between(p, p), image, room)};
      if (const Candidate<Scalar> own = least_shape(lanes, near, limit); own.is_real()) {
        const Shift shift = image_of(cell, tree.shape(tree.positions[own.index]), image).shift;
        if (own.key < found.best.key ||
            ImageId{own.index, shift} < ImageId{found.best.index, found.shift})
          found = {own, shift};
        limit = own.key;
      }
    }
    if (is_first) {
      others = {cell, finder, square_root(converted<double>(limit))};
      found.is_refused = others.is_refused();
    } else {
      others.advance();
    }
  }
  return found.is_refused ? ClosestImage<Scalar>{.is_refused = true} : found;
}

template <class Scalar>
struct ClosestPlace : Nearest<Scalar> {
  Vector3<Scalar> point;
};

/// A miss has no weights, and NaN for a point.
template <class Scalar>
PLESIO_INLINE ClosestPlace<Scalar> place_of(const ShapeTree<Scalar>& tree,
                                            const ShapeCell<Scalar>& cell, const Vector3<Scalar>& p,
                                            const ClosestImage<Scalar>& found) {
  constexpr Scalar none = not_a_number<Scalar>;
  if (!found.best.is_real()) return {{infinity<Scalar>, {}}, {none, none, none}};
  const Shape<Scalar> shape = tree.shape(tree.positions[found.best.index]);
  const Vector3<Scalar> offset =
      cell.is_open() ? Vector3<Scalar>{} : cell.lattice.translation(found.shift);
  const Nearest<Scalar> nearest = nearest_in(shape, p, offset);
  return {nearest, nearest_point(shape, nearest, p, offset)};
}

/// The weights of what a ray has found.
template <class Scalar>
PLESIO_INLINE Hit<Scalar> hit_in(const ShapeTree<Scalar>& tree, const Ray<Scalar>& ray,
                                 const Candidate<Scalar>& found) {
  if (!found.is_real() || corners_of(tree.kind) == 0) return {found.key};
  return hit_on(tree.shape(tree.positions[found.index]), ray);
}

/// The least of the shapes that hold a point, by (index, shift).
template <class Scalar>
struct Holder {
  template <class Place>
  PLESIO_INLINE void offer(const ShapeTree<Scalar>& tree, int32_t at, const Place& image,
                           const Vector3<Scalar>& p) {
    const ImageId own{tree.indices[at], image.shift};
    if (!(own < id)) return;
    const bool is_inside = tree.kind == Kind::tetrahedra
                               ? holds(tree.shape(at, Kind::tetrahedra), p)
                               : overlap(Shape<Scalar>::point(p), tree.shape(at), image.offset);
    if (is_inside) *this = {own, at};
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
