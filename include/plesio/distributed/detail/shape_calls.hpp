// The entry points of distributed::ShapeIndex, compiled for each enabled execution space.
#pragma once

#include <plesio/detail/shapes/calls.hpp>
#include <plesio/distributed/detail/calls.hpp>
#include <plesio/distributed/shape_results.hpp>

namespace plesio::detail::mpi {

template <class Scalar, class MemorySpace>
struct ShapeIndexMemory;

template <class Scalar, class MemorySpace>
struct ShapeIndexState {
  distributed::Communicator communicator;
  std::vector<std::int64_t> offsets = {};
  int dimensions = 0;
  std::shared_ptr<ShapeIndexMemory<Scalar, MemorySpace>> memory = {};
};

template <class ExecutionSpace, class Scalar>
struct ShapeIndexCalls {
  using Memory = typename ExecutionSpace::memory_space;
  using State = ShapeIndexState<Scalar, Memory>;

  static void store(const ExecutionSpace& exec, State& state, const shapes::ShapeSet& given,
                    const ShapeOptions& options);
  static void closest(const ExecutionSpace& exec, const State& state,
                      const shapes::ShapeSet& points, const ClosestOptions& options,
                      distributed::ClosestPoints<Scalar, Memory>& results);
  static void locate(const ExecutionSpace& exec, const State& state, const shapes::ShapeSet& points,
                     const ShapeOptions& options, distributed::Locations<Scalar, Memory>& results);
  static void overlaps(const ExecutionSpace& exec, const State& state,
                       const shapes::ShapeSet& queries, const OverlapOptions& options,
                       distributed::Matches<Scalar, Memory>& results);
  static void fetch(const ExecutionSpace& exec, const State& state, const FetchRequest& request);
};

}  // namespace plesio::detail::mpi
