// The implicit 32-ary tree of search/tree.hpp, over shapes. Siblings lie side by side, a row for
// each number, so that lanes read them as they are.
#pragma once

#include <plesio/detail/search/cursor.hpp>
#include <plesio/detail/shapes/shape.hpp>

namespace plesio::detail::shapes {

/// A second bound for the nodes of a surface. A box around a tilted patch is thick, so a distant
/// query is as near to hundreds of boxes as to its own triangle.
template <class Scalar>
struct Cylinder {
  /// Below any key inside: the fit leaves room for the errors that grow with the size, and the last
  /// factor for those that grow with the distance.
  PLESIO_INLINE Scalar bound(const Vector3<Scalar>& p) const {
    constexpr auto margin = by_precision<Scalar>(0x1p-19, 0x1p-48);
    const Vector3<Scalar> w = minus(p, center);
    const Scalar height = rough_dot(w, axis);
    const Scalar aside = rough_dot(w, w) * (1 - margin) - height * height;
    const Scalar above = greater<Scalar>(0, absolute(height) - half_height);
    const Scalar beyond = greater<Scalar>(0, rough_root(greater<Scalar>(0, aside)) - radius);
    return (above * above + beyond * beyond) * (1 - 2 * margin);
  }
  Vector3<Scalar> center;
  Vector3<Scalar> axis;
  Scalar half_height = 0;
  Scalar radius = 0;
};

template <class Scalar>
struct SiblingBoxes {
  PLESIO_INLINE Box<Scalar> operator[](int lane) const {
    return {{sides[0][0][lane], sides[0][1][lane], sides[0][2][lane]},
            {sides[1][0][lane], sides[1][1][lane], sides[1][2][lane]},
            least_index[lane]};
  }

  PLESIO_INLINE void set(int lane, const Box<Scalar>& box) {
    for (int c = 0; c < 3; ++c) {
      sides[0][c][lane] = box.low[c];
      sides[1][c][lane] = box.high[c];
    }
    least_index[lane] = box.least_index;
  }

  Scalar sides[2][3][fanout];
  int32_t least_index[fanout];
};

/// 32 vectors.
template <class Scalar>
struct VectorRows {
  PLESIO_INLINE Vector3<Scalar> operator[](int lane) const {
    return {rows[0][lane], rows[1][lane], rows[2][lane]};
  }

  PLESIO_INLINE void set(int lane, const Vector3<Scalar>& v) {
    for (int c = 0; c < 3; ++c) rows[c][lane] = v[c];
  }

  Scalar rows[3][fanout];
};

template <class Scalar>
struct SiblingCylinders {
  PLESIO_INLINE Cylinder<Scalar> operator[](int lane) const {
    return {centers[lane], axes[lane], half_heights[lane], radii[lane]};
  }

  PLESIO_INLINE void set(int lane, const Cylinder<Scalar>& cylinder) {
    centers.set(lane, cylinder.center);
    axes.set(lane, cylinder.axis);
    half_heights[lane] = cylinder.half_height;
    radii[lane] = cylinder.radius;
  }

  VectorRows<Scalar> centers;
  VectorRows<Scalar> axes;
  Scalar half_heights[fanout];
  Scalar radii[fanout];
};

/// The last shape repeats to the end of its leaf.
template <class Scalar>
struct Leaf {
  /// A kernel that has tested the kind passes it as a constant.
  PLESIO_INLINE Shape<Scalar> shape(int lane, Kind kind) const {
    const int corners = corners_of(kind);
    return {kind,
            {vectors[0][lane], vectors[1][lane], vectors[corners > 2 ? 2 : 0][lane],
             vectors[corners > 3 ? 3 : 0][lane]}};
  }

  const VectorRows<Scalar>* vectors;
  const int32_t* indices;
  uint32_t own;  // The lanes that have a shape.
};

template <class Scalar>
struct ShapeTree {
  /// The least index of a node whose shapes are all copies of others with lesser indices. They lose
  /// every tie, so a search for one shape passes them by.
  static constexpr int32_t only_copies = largest<int32_t>;

  struct Node {
    const SiblingBoxes<Scalar>& boxes;
    int32_t family;
    int lane;
    int32_t least_index;
  };

  struct Children {
    PLESIO_INLINE Node operator[](int lane) const {
      return {boxes, family, lane, boxes.least_index[lane]};
    }

    const SiblingBoxes<Scalar>& boxes;
    int32_t family;
  };

  PLESIO_INLINE bool is_mesh() const { return cylinders != nullptr; }
  PLESIO_INLINE int32_t leaves() const { return nodes_over(size); }
  PLESIO_INLINE int top_level() const { return level_apart(0, size - 1); }

  /// The number of the siblings at `level`, among all.
  PLESIO_INLINE int32_t family(int level, int32_t parent) const {
    return start_in_series(series_sum, level) + parent;
  }

  PLESIO_INLINE Children children(int level, int32_t parent) const {
    return {boxes[family(level, parent)], family(level, parent)};
  }

  PLESIO_INLINE Box<Scalar> box(int level, int32_t node) const {
    return boxes[family(level, node >> fanout_bits)][node & (fanout - 1)];
  }

  PLESIO_INLINE VectorRows<Scalar>* vectors_in(int32_t leaf) const {
    return vectors + int64_t{leaf} * width;
  }

  PLESIO_INLINE Leaf<Scalar> leaf(int32_t which) const {
    return {vectors_in(which), indices + which * fanout,
            positions_within(which * fanout, 0, size - 1)};
  }

  PLESIO_INLINE Shape<Scalar> shape(int32_t position, Kind known) const {
    return leaf(position >> fanout_bits).shape(position & (fanout - 1), known);
  }

  PLESIO_INLINE Shape<Scalar> shape(int32_t position) const { return shape(position, kind); }

  /// Spheres, and boxes in a cell, have their bounds in the tree's own frame as two more vectors.
  PLESIO_INLINE bool keeps_bounds() const { return width == 4 && corners_of(kind) == 0; }

  Kind kind = Kind::boxes;
  int32_t dimensions = 0;
  int32_t size = 0;
  int32_t width = 0;       // The vectors of a shape.
  int32_t series_sum = 0;  // Of the families of leaves.
  VectorRows<Scalar>* vectors = nullptr;
  int32_t* indices = nullptr;  // By position.
  SiblingBoxes<Scalar>* boxes = nullptr;
  SiblingCylinders<Scalar>* cylinders = nullptr;  // Only in a mesh: triangles in 3D.
};

template <Order ChildOrder, LaneModel Lanes, class Scalar, class Query>
PLESIO_INLINE auto cursor_in(const Lanes& lanes, const ShapeTree<Scalar>& tree,
                             const Query& query) {
  return TreeCursor<Lanes, Scalar, Query, ChildOrder, ShapeTree<Scalar>>(lanes, tree, query, 0,
                                                                         tree.size - 1);
}

/// The bounds of a leaf's shapes, with the choice of their kind outside a CPU's vector loops.
template <LaneModel Lanes, class Scalar>
class LeafBounds {
 public:
  PLESIO_INLINE LeafBounds(const Lanes& lanes, const ShapeTree<Scalar>& tree,
                           const Leaf<Scalar>& leaf) {
    const VectorRows<Scalar>* v = leaf.vectors;
    const int last = tree.width - 1;
    if (corners_of(tree.kind) == 0) {
      take(lanes, [&](int lane) { return box_between(v[last - 1][lane], v[last][lane]); });
    } else {
      take(lanes, [&](int lane) {
        return Shape<Scalar>{Kind::tetrahedra,
                             {v[0][lane], v[1][lane], v[last - 1][lane], v[last][lane]}}
            .bounds();
      });
    }
  }
  PLESIO_INLINE Box<Scalar> operator[](int lane) const {
    return {{low_[0][lane], low_[1][lane], low_[2][lane]},
            {high_[0][lane], high_[1][lane], high_[2][lane]},
            0};
  }

 private:
  template <class Bounds>
  PLESIO_INLINE void take(const Lanes& lanes, const Bounds& bounds) {
    lanes.each([&](int lane) {
      const Box<Scalar> box = bounds(lane);
      PLESIO_UNROLL
      for (int c = 0; c < 3; ++c) {
        low_[c][lane] = box.low[c];
        high_[c][lane] = box.high[c];
      }
    });
  }

  PerLane<Lanes, Scalar> low_[3];
  PerLane<Lanes, Scalar> high_[3];
};

}  // namespace plesio::detail::shapes
