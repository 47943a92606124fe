// What a ShapeIndex returns. A miss has index -1 and weights of zero. Weights are barycentric, one
// for each corner of a segment, triangle or tetrahedron; boxes and spheres have none.
//
// Passed to another call, each reuses its storage when that is large enough.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/neighbors.hpp>

namespace plesio {

namespace detail::shapes {

template <class Scalar, class MemorySpace>
class Results {
 public:
  using Rows = Kokkos::View<Scalar**, Kokkos::LayoutRight, MemorySpace>;

  Kokkos::View<std::int32_t*, MemorySpace> indices;
  Rows weights;

 private:
  friend struct detail::Access;

  struct {
    Kokkos::View<std::int64_t*, MemorySpace> offsets;
    Kokkos::View<std::int32_t*, MemorySpace> indices;
    Kokkos::View<Scalar*, MemorySpace> keys;
    Kokkos::View<Shift*, MemorySpace> shifts;
    Rows weights;
    Rows points;
  } storage_;
};

}  // namespace detail::shapes

/// Has `indices(query)` and `weights(query, corner)`.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
struct Locations : detail::shapes::Results<Scalar, MemorySpace> {
  Kokkos::View<Shift*, MemorySpace> shifts;  ///< Empty without a periodic Cell.
};

template <class Scalar, class MemorySpace = DefaultMemorySpace>
struct ClosestPoints : Locations<Scalar, MemorySpace> {
  Kokkos::View<Scalar*, MemorySpace> squared_distances;             ///< +infinity for a miss.
  Kokkos::View<Scalar**, Kokkos::LayoutRight, MemorySpace> points;  ///< NaN for a miss.
};

/// Has `indices(hit)` and `weights(hit, corner)`. Ray r has hit r, or with Hits::all those from
/// `offsets(r)` up to `offsets(r + 1)`.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
struct RayHits : detail::shapes::Results<Scalar, MemorySpace> {
  Kokkos::View<Scalar*, MemorySpace> t;              ///< +infinity for a miss.
  Kokkos::View<std::int64_t*, MemorySpace> offsets;  ///< Empty but for Hits::all.
};

}  // namespace plesio
