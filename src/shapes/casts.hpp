// The tasks of `cast`, and the steps that finish its lists.
#pragma once

#include <plesio/detail/shapes/casts.hpp>
#include "runtime/prefetch.hpp"
#include "select/sort.hpp"
#include "shapes/one_by_one.hpp"
#include "shapes/rows.hpp"

namespace plesio::detail::shapes {

template <class Scalar>
struct Rays {
  struct Query {
    PreparedRay<Scalar> ray;
    int32_t row;
    bool can_match;
  };

  static constexpr int resident_warps = 40;

  PLESIO_INLINE Ray<Scalar> ray(const Vector3<Scalar>& origin, int32_t row) const {
    return Ray<Scalar>::of(origin, position_of(directions.load(row)), t_min, t_max);
  }

  PLESIO_INLINE Query prepare(const ShapeSearch<Scalar>& /*search*/,
                              const ShapeQuery<Scalar>& query) const {
    const Ray<Scalar> own = ray(query.point(), query.row);
    return {PreparedRay<Scalar>::of(own), query.row, query.can_match && own.can_hit()};
  }

  Cloud<Scalar> directions;
  double t_min;
  double t_max;
};

template <class Scalar>
struct FindFirstHit : Rays<Scalar> {
  using Query = typename Rays<Scalar>::Query;
  using Found = FirstHit;

  template <LaneModel Lanes>
  PLESIO_INLINE Found find(const Lanes& lanes, const ShapeSearch<Scalar>& search,
                           const Query& query) const {
    if (!lanes.uniform(query.can_match)) return {};
    const FirstHit hit = first_hit(lanes, search.tree, query.ray, takes_any);
    prefetch(search.tree.indices + larger(hit.position, 0));
    return hit;
  }

  PLESIO_INLINE void write(const ShapeSearch<Scalar>& search, const Query& query,
                           const Found& found) const {
    const Hit<Scalar> hit = hit_at<Scalar>(search.tree, query.ray, found);
    rows.indices[query.row] = found.position < 0 ? -1 : search.tree.indices[found.position];
    rows.keys[query.row] = hit.t;
    rows.set_weights(query.row, corners_of(search.tree.kind), hit.weights);
  }

  PLESIO_INLINE void prefetch_row(const ShapeSearch<Scalar>& search, int32_t row) const {
    const ShapeTree<Scalar>& tree = search.tree;
    const Cloud<Scalar>& directions = this->directions;
    prefetch(directions[row].data);
    prefetch(directions[row].data + (tree.dimensions - 1) * directions.coordinate_stride);
    rows.prefetch_row(row, corners_of(tree.kind), tree.dimensions);
  }

  ShapeRows<Scalar> rows;
  bool takes_any;
};

/// Without `hits` it counts them into `offsets`. With them it lists them, by (t, index).
template <class Scalar>
struct FindAllHits : Rays<Scalar> {
  using Query = typename Rays<Scalar>::Query;
  using Found = uint32_t;

  template <LaneModel Lanes>
  PLESIO_INLINE Found find(const Lanes& lanes, const ShapeSearch<Scalar>& search,
                           const Query& query) const {
    if (!lanes.uniform(query.can_match)) return 0;
    LeastShape<Scalar>* const list = hits == nullptr ? nullptr : hits + offsets[query.row];
    const AlongRay<Scalar> along{search.tree, query.ray};
    const auto reach = Reach<Scalar>::within(query.ray.t_max);
    auto cursor = cursor_in<Order::position>(lanes, search.tree, along);
    uint32_t count = 0;
    for (int32_t which = 0; (which = cursor.next_leaf(reach)) != no_leaf;) {
      const Leaf<Scalar> leaf = search.tree.leaf(which);
      const auto keys =
          search.tree.is_mesh() ? keys_in_mesh(lanes, along, leaf) : along.keys(lanes, leaf, reach);
      const uint32_t found = lanes.vote([&](int lane) { return keys[lane] <= reach.limit; });
      each_in(lanes, list == nullptr ? 0 : found, [&](int lane) {
        list[count + rank_in(found, lane)] = {{leaf.indices[lane], keys[lane]},
                                              which * fanout + lane};
      });
      count += bit_count(found);
    }
    if (list != nullptr) sort_in_place(lanes, list, count);
    return count;
  }

  /// A triangle that is plainly pierced needs a short formula, and to be counted none.
  template <LaneModel Lanes>
  PLESIO_INLINE auto keys_in_mesh(const Lanes& lanes, const AlongRay<Scalar>& along,
                                  const Leaf<Scalar>& leaf) const {
    const PreparedRay<Scalar>& ray = along.ray;
    return keys_in<Scalar>(lanes, leaf.own & along.crossed(lanes, leaf), [&](int lane) {
      const ShearedTriangle<Scalar> triangle = sheared(ray.shear, leaf, lane);
      const Interval<Scalar> t = triangle.times(ray.shear.pace);
      const bool is_bounded = is_finite(t.low) & is_finite(t.high);
      if (is_bounded & ((t.low > ray.t_max) | (t.high < ray.t_min))) return infinity<Scalar>;
      const Shape<Scalar> shape = leaf.shape(lane, Kind::triangles);
      if (!is_bounded || triangle.guess() != Guess::yes || t.low <= ray.t_min ||
          t.high >= ray.t_max)
        return hit_on<Scalar>(shape, ray).t;
      return hits == nullptr ? ray.t_min : hit_on_face<Scalar>(shape, ray).t;
    });
  }

  PLESIO_INLINE void write(const ShapeSearch<Scalar>& /*search*/, const Query& query,
                           Found count) const {
    if (hits == nullptr) offsets[query.row] = count;
  }

  int64_t* offsets;
  LeastShape<Scalar>* hits;
};

/// A ray that pierces a surface in an edge or a corner has one hit there, that of the least index.
/// An item is a ray. Without `rows.indices`, it counts what is kept into `rows.offsets`.
template <class Scalar>
struct KeepDistinctHits {
  PLESIO_INLINE Shape<Scalar> shape_of(int64_t hit) const {
    return tree.shape(all.hits[hit].position);
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    const Ray<Scalar> ray = all.ray(position_of(origins.load(row)), row);
    const bool writes = rows.indices != nullptr;
    const bool is_surface = corners_of(tree.kind) != 0 && corners_of(tree.kind) <= tree.dimensions;
    const int64_t first = all.offsets[row];
    const int64_t end = all.offsets[row + 1];
    int64_t place = writes ? rows.offsets[row] : 0;
    for (int64_t i = first, tied = first; i < end; ++i) {
      const Candidate<Scalar> found = all.hits[i];
      if (found.key != all.hits[tied].key) tied = i;
      const bool may_repeat = is_surface && tied != i;
      const bool has_weights = writes && corners_of(tree.kind) != 0;
      const Hit<Scalar> hit = may_repeat || has_weights ? hit_on(shape_of(i), ray) : Hit<Scalar>{};
      bool repeats = false;
      for (int64_t j = tied; may_repeat && hit.shared != 0 && !repeats && j < i; ++j)
        repeats =
            are_one_hit(shape_of(i), hit.shared, shape_of(j), hit_on(shape_of(j), ray).shared);
      if (repeats) continue;
      if (writes) {
        rows.indices[place] = found.index;
        rows.keys[place] = found.key;
        rows.set_weights(place, corners_of(tree.kind), hit.weights);
      }
      ++place;
    }
    if (!writes) rows.offsets[row] = place;
  }

  ShapeTree<Scalar> tree;
  Cloud<Scalar> origins;
  FindAllHits<Scalar> all;
  ShapeRows<Scalar> rows;
};

}  // namespace plesio::detail::shapes
