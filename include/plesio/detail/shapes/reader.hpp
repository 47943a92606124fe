// The caller's shapes and queries, as kernels read them.
#pragma once

#include <plesio/detail/shapes/images.hpp>
#include <plesio/detail/shapes/tree.hpp>
#include <plesio/detail/table.hpp>

namespace plesio::detail::shapes {

template <class Scalar>
struct ShapeReader {
  PLESIO_INLINE static Vector3<Scalar> row_of(const Cloud<Scalar>& rows, int32_t row) {
    return position_of(rows.load(row));
  }

  /// NaN for an index that is out of range.
  PLESIO_INLINE Vector3<Scalar> corner(int32_t shape, int which) const {
    const int64_t index = corners.get(shape, which);
    const bool exists = index >= 0 && index < first.size;
    return exists ? row_of(first, static_cast<int32_t>(index))
                  : Vector3<Scalar>{not_a_number<Scalar>};
  }

  PLESIO_INLINE Shape<Scalar> operator[](int32_t i) const {
    if (kind == Kind::boxes) return Shape<Scalar>::box(row_of(first, i), row_of(second, i));
    if (kind == Kind::spheres)
      return Shape<Scalar>::sphere(row_of(first, i),
                                   converted<Scalar>(radii.given() ? radii.get(i) : radius));
    const Vector3<Scalar> a = corner(i, 0);
    return {kind,
            {a, corner(i, 1), kind > Kind::segments ? corner(i, 2) : a,
             kind > Kind::triangles ? corner(i, 3) : a}};
  }

  Kind kind = Kind::boxes;
  int32_t count = 0;
  Cloud<Scalar> first = {};   // Vertices, centers or low corners.
  Cloud<Scalar> second = {};  // High corners. For points, the same as `first`.
  Table<int32_t, int64_t> corners;
  Table<float, double> radii;  // If given, in place of `radius`.
  double radius = 0;
};

template <class Scalar>
struct ShapeQuery {
  PLESIO_INLINE const Vector3<Scalar>& point() const { return shape.at[0]; }

  Shape<Scalar> shape;
  int32_t row;
  bool can_match;
};

enum class QueryForm { points, shapes, self };

/// A tree and its queries. A set of lanes takes a batch of consecutive ones.
template <class Scalar>
struct ShapeSearch {
  /// Whether the bounds of both sides are the shapes themselves.
  bool are_boxes() const {
    return cell.is_open() && tree.kind == Kind::boxes && queries.kind == Kind::boxes;
  }

  PLESIO_INLINE int64_t batches() const { return divide_up(queries.count, batch); }

  PLESIO_INLINE uint32_t lanes_in(int64_t item) const {
    return positions_within(
        0, 0, static_cast<int32_t>(smaller<int64_t>(queries.count - item * batch, batch)) - 1);
  }
  PLESIO_INLINE ShapeQuery<Scalar> point_query(int64_t item, int lane) const {
    const auto at = static_cast<int32_t>(item * batch + lane);
    const Point<Scalar> p = sorted != nullptr ? sorted[at] : queries.first.load(at);
    return {Shape<Scalar>::point(position_of(p)), p.index,
            tree.size != 0 && can_answer(position_of(p))};
  }

  PLESIO_INLINE ShapeQuery<Scalar> query(int64_t item, int lane) const {
    if (form == QueryForm::points) return point_query(item, lane);
    const auto at = static_cast<int32_t>(item * batch + lane);
    if (form == QueryForm::self) return {tree.shape(at), tree.indices[at], true};
    const int32_t row = sorted != nullptr ? sorted[at].index : at;
    ShapeQuery<Scalar> query{queries[row], row, false};
    query.can_match = trim_query(query.shape) && tree.size != 0;
    return query;
  }

  ShapeTree<Scalar> tree;
  ShapeCell<Scalar> cell;
  ShapeReader<Scalar> queries;
  QueryForm form = QueryForm::points;
  int batch = lane_count;
  const Point<Scalar>* sorted = nullptr;  // The centers of the queries, if they are many.
  int32_t* is_refused = nullptr;          // Set if a query would look at too many images.
};

}  // namespace plesio::detail::shapes
