// The entry points of the distributed library, compiled for each enabled execution space.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <plesio/detail/point_calls.hpp>
#include <plesio/distributed/communicator.hpp>
#include <plesio/distributed/detail/field.hpp>
#include <plesio/distributed/neighbors.hpp>
#include <plesio/pair_options.hpp>
#include <plesio/vector_options.hpp>

namespace plesio::detail::mpi {

/// Makes the communicator's next call throw on all ranks.
void defer_failure(const distributed::Communicator& communicator, const Error& error);

/// Returns `describe()`, for a collective call that follows at once.
template <class Describe>
auto describe_on_all(const distributed::Communicator& communicator, const Describe& describe)
    -> decltype(describe()) {
  try {
    return describe();
  } catch (const Error& error) {
    defer_failure(communicator, error);
    return {};
  }
}

template <class Scalar, class ExecutionSpace, class Points>
PointSet describe_points(const distributed::Communicator& communicator, const ExecutionSpace& exec,
                         const Points& points) {
  return describe_on_all(communicator, [&] { return describe<Scalar>(exec, points); });
}

/// What each object keeps in the execution space's memory. It is never shared.
template <class Scalar, class MemorySpace>
struct IndexMemory;
struct HaloMemory;
template <class MemorySpace>
struct ShardMemory;

template <class Scalar, class MemorySpace>
struct IndexState {
  distributed::Communicator communicator;
  std::vector<std::int64_t> offsets = {};  // Empty unless the index is built.
  int dimensions = 0;
  Boundary boundary = {};
  std::shared_ptr<IndexMemory<Scalar, MemorySpace>> memory = {};
};

/// The points whose values `fetch` is to bring.
struct FetchRequest {
  const std::int32_t* ranks;
  const std::int32_t* indices;
  std::int64_t entries;
  Field values;
  std::function<void*()> allocate;  // A packed row for each entry.
};

/// Returns the View that `fetch(FetchRequest)` fills.
template <class ExecutionSpace, class Entries, class Values, class Fetch>
Fetched<Entries, Values> fetch_into_view(const ExecutionSpace& exec, const Entries& ranks,
                                         const Entries& indices, const Values& values,
                                         const Fetch& fetch) {
  Fetched<Entries, Values> fetched;
  const auto allocate = [&] {
    fetched = allocate_fetched(exec, ranks, values);
    return fetched.data();
  };
  fetch(FetchRequest{ranks.data(), indices.data(), static_cast<std::int64_t>(ranks.size()),
                     describe_field<ExecutionSpace>(values), allocate});
  return fetched;
}

template <class ExecutionSpace, class Scalar>
struct IndexCalls {
  using Memory = typename ExecutionSpace::memory_space;
  using State = IndexState<Scalar, Memory>;

  static void store(const ExecutionSpace& exec, State& state, const PointSet& points,
                    const Boundary& boundary, const PointIndexOptions& options);
  static void search(const ExecutionSpace& exec, const State& state, const PointRequest& request,
                     distributed::Neighbors<Scalar, Memory>& results);
  static void search(const ExecutionSpace& exec, const State& state, const PointRequest& request,
                     distributed::Matches<Scalar, Memory>& results);
  static void fetch(const ExecutionSpace& exec, const State& state, const FetchRequest& request);
};

std::shared_ptr<HaloMemory> make_halo_memory();

struct HaloState {
  distributed::Communicator communicator;
  bool is_built = false;
  std::int32_t owned = 0;
  std::int32_t ghosts = 0;
  std::shared_ptr<HaloMemory> memory = make_halo_memory();
};

template <class ExecutionSpace>
struct HaloCalls {
  static void build(const ExecutionSpace& exec, HaloState& state, const PointSet& positions,
                    const Cell& cell, double cutoff);
  static void build(const ExecutionSpace& exec, HaloState& state, const PointSet& positions,
                    const Cell& cell, const Array& radii, const PairOptions& options);
  static void forward(const ExecutionSpace& exec, const HaloState& state, const Field& values);
  static void reverse_sum(const ExecutionSpace& exec, const HaloState& state, const Field& values,
                          Element element);
};

template <class MemorySpace>
struct ShardRequest {
  using Queries =
      Kokkos::View<const float**, Kokkos::LayoutStride, MemorySpace, Kokkos::MemoryUnmanaged>;

  Field queries;
  std::int64_t k;
  int dimensions;
  Metric metric;
  Workspace* workspace;
  /// Searches this rank's shard.
  std::function<void(const Queries&, Workspace*, VectorNeighbors<MemorySpace>&)> search;
};

template <class ExecutionSpace>
struct ShardCalls {
  using Memory = typename ExecutionSpace::memory_space;

  static void search(const ExecutionSpace& exec, const distributed::Communicator& communicator,
                     std::shared_ptr<ShardMemory<Memory>>& memory,
                     const ShardRequest<Memory>& request,
                     distributed::VectorNeighbors<Memory>& results);
};

}  // namespace plesio::detail::mpi
