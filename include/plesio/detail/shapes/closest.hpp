// Searches for the shape that is closest to a point.
#pragma once

#include <plesio/detail/shapes/images.hpp>
#include <plesio/detail/shapes/least.hpp>
#include <plesio/detail/shapes/proximity.hpp>

namespace plesio::detail::shapes {

template <class Scalar>
struct NearShapes {
  static constexpr bool prunes_ties = true;

  PLESIO_INLINE Scalar to_box(const Box<Scalar>& box) const {
    return squared_distance(box, Point<Scalar>{p.x, p.y, p.z, 0});
  }

  PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
    return to_box(node.boxes[node.lane]);
  }

  template <LaneModel Lanes>
  PLESIO_INLINE auto keys(const Lanes& lanes, const Leaf<Scalar>& leaf,
                          const Reach<Scalar>& reach) const {
    return keys_behind_boxes(
        lanes, tree, leaf, reach, [&](const Box<Scalar>& box) { return to_box(box); },
        [&](int lane) { return nearest_in(leaf.shape(lane, tree.kind), p, {}).key; });
  }

  const ShapeTree<Scalar>& tree;
  Vector3<Scalar> p;
};

/// The same in a mesh. It calls no function, which would make a GPU spill the cursor's registers.
template <class Scalar>
struct NearMesh : NearShapes<Scalar> {
  PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
    return greater(NearShapes<Scalar>::bound(node),
                   this->tree.cylinders[node.family][node.lane].bound(this->p));
  }

  template <LaneModel Lanes>
  PLESIO_INLINE auto keys(const Lanes& lanes, const Leaf<Scalar>& leaf,
                          const Reach<Scalar>& reach) const {
    const Vector3<Scalar> p = this->p;
    const auto key = [&](int lane) {
      const Shape<Scalar> shape = leaf.shape(lane, Kind::triangles);
      return nearest_on_triangle(shape.at[0], shape.at[1], shape.at[2], p).key;
    };
    const Scalar limit = limit_in(lanes, leaf, reach);
    const Scalar distance = rough_root(limit);
    const uint32_t near = limit == largest<Scalar> ? ~0U : lanes.vote([&](int lane) {
      return !is_beyond(leaf.shape(lane, Kind::triangles), p, distance);
    });
    // Where lanes take turns, only those that are near are worth it.
    if constexpr (Transposes<Lanes>) return keys_in_groups(lanes, leaf, near);
    if (near == 0 || Lanes::is_serial)
      return keys_in<Scalar>(lanes, Lanes::is_serial ? near : 0, key);
    return per_lane(lanes, key);
  }

  /// Until a CPU has found a triangle, the nearest corner spares it most of a leaf.
  template <LaneModel Lanes>
  PLESIO_INLINE Scalar limit_in(const Lanes& lanes, const Leaf<Scalar>& leaf,
                                const Reach<Scalar>& reach) const {
    if (!Transposes<Lanes> || reach.worst.is_real()) return reach.bound();
    const auto key = [&](int lane) {
      return key_at_most(leaf.shape(lane, Kind::triangles), this->p);
    };
    return smaller(reach.bound(), lanes.min(key));
  }

  /// Gathers the triangles of `mask` into groups that fill a CPU's vector.
  template <LaneModel Lanes>
  PLESIO_INLINE auto keys_in_groups(const Lanes& lanes, const Leaf<Scalar>& leaf,
                                    uint32_t mask) const {
    constexpr int group = 64 / sizeof(Scalar);
    const Vector3<Scalar> p = this->p;
    auto keys = per_lane(lanes, [](int) { return infinity<Scalar>; });
    while (mask != 0) {
      int from[group];
      VectorRows<Scalar> corners[3];
      for (int i = 0; i < group; ++i, mask &= mask - 1) {
        from[i] = lowest_bit(mask | 1U << (fanout - 1));
        for (int k = 0; k < 3; ++k) corners[k].set(i, leaf.vectors[k][from[i]]);
      }
      Scalar found[group];
      PLESIO_UNROLL_BY(1)
      for (int i = 0; i < group; ++i)
        found[i] = nearest_on_triangle(corners[0][i], corners[1][i], corners[2][i], p).key;
      for (int i = 0; i < group; ++i) keys[from[i]] = found[i];
    }
    return keys;
  }
};

/// In one periodic image of the tree.
template <class Scalar>
struct NearImage {
  static constexpr bool prunes_ties = true;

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
struct ClosestImage {
  LeastShape<Scalar> best = {Candidate<Scalar>::none()};
  Shift shift = {};
  bool is_refused = false;  // It would have to look at too many images.
};

template <LaneModel Lanes, class Scalar>
PLESIO_INLINE ClosestImage<Scalar> closest_in_open_space(const Lanes& lanes,
                                                         const ShapeTree<Scalar>& tree,
                                                         const Vector3<Scalar>& p, Scalar limit) {
  const NearShapes<Scalar> near{tree, p};
  return {tree.is_mesh() ? least_shape(lanes, NearMesh<Scalar>{near}, limit)
                         : least_shape(lanes, near, limit)};
}

/// The least by (key, index, shift). The nearest image of the tree tells which others are in reach.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE ClosestImage<Scalar> closest_in_cell(const Lanes& lanes,
                                                   const ShapeTree<Scalar>& tree,
                                                   const ShapeCell<Scalar>& cell,
                                                   const Vector3<Scalar>& p, Scalar limit) {
  auto others = ImagesNear<Scalar>::around(cell, p, {}, 0);
  ClosestImage<Scalar> found{.is_refused = others.is_too_far};
  const Shift home = others.nearest;
  for (bool is_first = true; !found.is_refused && (is_first || others.has_next());
       is_first = false) {
    const Shift image = is_first ? home : others.next();
    if (is_first || !is_zero(minus(image, home))) {
      const NearImage<Scalar> near{tree, cell, p, image,
                                   cell.moved_back(box_between(p, p), image, others.room)};
      if (const LeastShape<Scalar> own = least_shape(lanes, near, limit); own.is_real()) {
        const Shift shift = image_of(cell, tree.shape(own.position), image).shift;
        if (is_below(own.key, found.best.key) ||
            ImageId{own.index, shift} < ImageId{found.best.index, found.shift})
          found = {own, shift};
        limit = own.key;
      }
    }
    if (is_first) {
      others = ImagesNear<Scalar>::around(cell, p, {}, square_root(converted<double>(limit)));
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
  const int32_t position = found.best.position;
  if (tree.is_mesh()) {
    const Shape<Scalar> face = tree.shape(position, Kind::triangles);
    const Nearest<Scalar> nearest = nearest_on_triangle(face.at[0], face.at[1], face.at[2], p);
    return {nearest, nearest_point(face, nearest, p, {})};
  }
  const Shape<Scalar> shape = tree.shape(position);
  const Vector3<Scalar> offset =
      cell.is_open() ? Vector3<Scalar>{} : cell.lattice.translation(found.shift);
  const Nearest<Scalar> nearest = nearest_in(shape, p, offset);
  return {nearest, nearest_point(shape, nearest, p, offset)};
}

}  // namespace plesio::detail::shapes
