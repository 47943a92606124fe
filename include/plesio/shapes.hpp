// Ways to hand shapes to Plesio. Coordinates are given as points are, one cloud at a time: a View
// [row][coordinate] of float or double in any layout, or `plesio::points`. Corners are a View
// [shape][corner] of 32- or 64-bit integers, which count the vertices from 0.
#pragma once

#include <plesio/detail/shapes/sources.hpp>
#include <plesio/points.hpp>

namespace plesio {

/// In 1 to 3 dimensions, along the axes.
template <class Low, class High>
auto boxes(const Low& low, const High& high) {
  return detail::shapes::Given<detail::shapes::Kind::boxes, Low, High>{low, high};
}

/// Solid ones. `radii` is a View with one for each, or a number.
template <class Centers, class Radii>
auto spheres(const Centers& centers, const Radii& radii) {
  return detail::shapes::Given<detail::shapes::Kind::spheres, Centers, Radii>{centers, radii};
}

template <class Vertices, detail::ViewLike Ends>
auto segments(const Vertices& vertices, const Ends& ends) {
  return detail::shapes::Given<detail::shapes::Kind::segments, Vertices, Ends>{vertices, ends};
}

template <class Vertices, detail::ViewLike Faces>
auto triangles(const Vertices& vertices, const Faces& faces) {
  return detail::shapes::Given<detail::shapes::Kind::triangles, Vertices, Faces>{vertices, faces};
}

template <class Nodes, detail::ViewLike Corners>
auto tetrahedra(const Nodes& nodes, const Corners& corners) {
  return detail::shapes::Given<detail::shapes::Kind::tetrahedra, Nodes, Corners>{nodes, corners};
}

}  // namespace plesio
