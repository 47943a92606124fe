// What a distributed ShapeIndex returns: the local results, and the rank that owns each shape.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/shape_results.hpp>

namespace plesio::distributed {

/// The shape of query q is number `indices(q)` of rank `ranks(q)`. A miss has rank -1.
template <class Local>
class WithRanks : public Local {
 public:
  decltype(Local::indices) ranks;

 private:
  friend struct detail::Access;

  decltype(ranks) storage_;
};

template <class Scalar, class MemorySpace = DefaultMemorySpace>
using Locations = WithRanks<plesio::Locations<Scalar, MemorySpace>>;

template <class Scalar, class MemorySpace = DefaultMemorySpace>
using ClosestPoints = WithRanks<plesio::ClosestPoints<Scalar, MemorySpace>>;

}  // namespace plesio::distributed
