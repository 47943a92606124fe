#pragma once

#include <plesio/distributed/detail/shape_calls.hpp>
#include "api/shapes/stored.hpp"
#include "distributed/inputs.hpp"

namespace plesio::detail::mpi {

template <class Scalar, class MemorySpace>
struct ShapeIndexMemory {
  std::shared_ptr<shapes::StoredShapes<Scalar>> own;
  /// The boxes of some level of every rank's tree, rank by rank.
  std::shared_ptr<shapes::StoredShapes<Scalar>> boxes;
  Kokkos::View<int32_t*, MemorySpace> owners;

  Workspace for_searches;  // Local ones, unless the caller gives a workspace.
  Workspace passing;       // Lasts for a call.
  ClosestPoints<Scalar, MemorySpace> nearest_boxes;
  ClosestPoints<Scalar, MemorySpace> visitors_answers;
  Matches<Scalar, MemorySpace> touched_boxes;
  Matches<Scalar, MemorySpace> own_matches;
  Matches<Scalar, MemorySpace> visitors_matches;
};

}  // namespace plesio::detail::mpi
