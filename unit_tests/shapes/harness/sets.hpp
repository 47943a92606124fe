// Between scenes and Views.
#pragma once

#include <plesio/shape_index.hpp>
#include "shapes/harness/scene.hpp"
#include "support/views.hpp"

namespace plesio::test::shapes {

template <class Scalar>
RowMajor<Scalar**> view_of(const Numbers& numbers, int dimensions) {
  return to_view<Scalar**>(numbers, numbers.size() / dimensions, dimensions);
}

/// Calls `body` with the shapes as Plesio takes them.
template <class Scalar, class Body>
void with_shapes(const Set& set, int dimensions, const Body& body) {
  const auto first = view_of<Scalar>(set.first, dimensions);
  const int count = set.count(dimensions);
  const auto corners = to_view<int**>(set.corners, count, detail::shapes::corners_of(set.kind));
  if (set.kind == Kind::boxes) body(boxes(first, view_of<Scalar>(set.second, dimensions)));
  if (set.kind == Kind::spheres) body(spheres(first, to_view<Scalar*>(set.second, count)));
  if (set.kind == Kind::segments) body(segments(first, corners));
  if (set.kind == Kind::triangles) body(triangles(first, corners));
  if (set.kind == Kind::tetrahedra) body(tetrahedra(first, corners));
  if (current_arena == nullptr) Kokkos::fence();  // An arena's Views outlast the calls.
}

template <class Scalar>
Rows to_rows(const Locations<Scalar>& found) {
  return {.indices = to_vector(found.indices),
          .shifts = to_vector(found.shifts),
          .weights = to_vector_of<double>(found.weights)};
}

template <class Scalar>
Rows to_rows(const ClosestPoints<Scalar>& found) {
  Rows rows = to_rows(static_cast<const Locations<Scalar>&>(found));
  rows.keys = to_vector_of<double>(found.squared_distances);
  rows.points = to_vector_of<double>(found.points);
  return rows;
}

template <class Scalar>
Rows to_rows(const Matches<Scalar>& found) {
  return {to_vector(found.offsets), to_vector(found.indices), to_vector(found.shifts)};
}

}  // namespace plesio::test::shapes
