#pragma once

#include <plesio/detail/shapes/closest.hpp>
#include "shapes/one_by_one.hpp"
#include "shapes/rows.hpp"

namespace plesio::detail::shapes {

/// The task of `closest`.
template <class Scalar, bool Periodic>
struct FindClosest {
  struct Query {
    Vector3<Scalar> p;
    Scalar limit;  // Negative if nothing can match.
    int32_t row;
  };

  using Found = ClosestImage<Scalar>;

  static constexpr int resident_warps = Periodic ? 16 : 40;
  static constexpr bool guesses = true;

  PLESIO_INLINE Query prepare(const ShapeSearch<Scalar>& /*search*/,
                              const ShapeQuery<Scalar>& query) const {
    const auto limit = limit_of<Scalar>(radii.given() ? radii.get(query.row) : radius, rule);
    return {query.point(), query.can_match ? limit : -1, query.row};
  }

  template <LaneModel Lanes>
  PLESIO_INLINE Found find(const Lanes& lanes, const ShapeSearch<Scalar>& search,
                           const Query& query, const Found& last) const {
    if (lanes.uniform(query.limit < 0)) return {};
    if constexpr (Periodic) {
      return closest_in_cell(lanes, search.tree, search.cell, query.p, query.limit);
    } else {
      for (Scalar limit = guess(search.tree, query, last.best.position);; limit = query.limit) {
        const Found found = closest_in_open_space(lanes, search.tree, query.p, limit);
        if (lanes.uniform(found.best.is_real() | (limit == query.limit))) return found;
      }
    }
  }

  /// A corner of the last query's shape keeps a search from straying into the wrong branches first.
  /// Only rounding can leave that shape's own key beyond it.
  PLESIO_INLINE static Scalar guess(const ShapeTree<Scalar>& tree, const Query& query,
                                    int32_t position) {
    if (position < 0) return query.limit;
    const Vector3<Scalar> corner = tree.vectors_in(position / fanout)[0][position % fanout];
    return smaller(query.limit, squared_norm(minus(corner, query.p)) * Scalar{1 + 0x1p-14});
  }

  PLESIO_INLINE void write(const ShapeSearch<Scalar>& search, const Query& query,
                           const Found& found) const {
    const int64_t row = query.row;
    const ShapeTree<Scalar>& tree = search.tree;
    rows.keys[row] = found.best.key;
    if (rows.indices == nullptr) return;
    rows.indices[row] = found.best.is_real() ? found.best.index : -1;
    if constexpr (Periodic) {
      rows.shifts[row] = found.shift;
      if (found.is_refused) *search.is_refused = 1;
    }
    const ClosestPlace<Scalar> place = place_of(tree, search.cell, query.p, found);
    rows.set_weights(row, corners_of(tree.kind), place.weights);
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      if (c < tree.dimensions) rows.points[row * tree.dimensions + c] = place.point[c];
    }
  }

  PLESIO_INLINE void prefetch_row(const ShapeSearch<Scalar>& search, int32_t row) const {
    rows.prefetch_row(row, corners_of(search.tree.kind), search.tree.dimensions);
  }

  ShapeRows<Scalar> rows;
  double radius = infinity<double>;
  Table<float, double> radii = {};  // If given, in place of `radius`.
  RadiusRule rule = {};
};

}  // namespace plesio::detail::shapes
