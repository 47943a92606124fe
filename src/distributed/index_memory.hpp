#pragma once

#include <plesio/distributed/detail/calls.hpp>
#include "api/points/stored_points.hpp"
#include "distributed/rank_tree.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::mpi {

template <class Scalar, class MemorySpace>
struct IndexMemory {
  SearchTarget<Scalar> target() const { return {.is_index = true, .index = points.get()}; }

  Workspace* or_own(Workspace* given) { return given != nullptr ? given : &for_searches; }

  std::shared_ptr<StoredPoints<Scalar>> points;
  RankTree rank_tree;

  Workspace for_rank_tree;
  Workspace for_searches;  // Local ones, unless the caller gives a workspace.
  Workspace for_queries;   // Lasts for a call.
  Workspace kept;          // Routes and replies: they last until they are merged.
  Workspace passing;       // Lasts for a wave.
  Matches<Scalar, MemorySpace> own_matches;
  Matches<Scalar, MemorySpace> visitors_matches;
};

template <class Scalar, class MemorySpace>
void require_points(const char* call, const IndexState<Scalar, MemorySpace>& state) {
  if (state.offsets.empty())
    fail(call, "the index lost its points in a failure; call rebuild first");
}

}  // namespace plesio::detail::mpi
