#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <plesio/distributed/communicator.hpp>
#include <plesio/distributed/detail/calls.hpp>
#include <plesio/distributed/neighbors.hpp>
#include <plesio/flat_index.hpp>
#include <plesio/ivf_flat_index.hpp>
#include <plesio/ivf_pq_index.hpp>

namespace plesio::distributed {

template <class Shard>
class ShardedIndex;

/// A vector index of one kind on each rank, searched as one. Each rank brings its own queries, or
/// none, and gets the best of all shards, with ties by id and then by rank.
///
///     plesio::distributed::ShardedIndex index(MPI_COMM_WORLD, plesio::FlatIndex(exec, 128));
///     index.shard().add(exec, vectors, ids);
///     auto best = index.search(exec, queries, 10);  // best.ids(q, j), best.ranks(q, j)
///
/// Searches are collective and may wait for the device. If one fails on one rank, it throws the
/// same Error on all. A rank's options apply to its own shard, whoever asks.
template <template <class> class Index, class MemorySpace>
class ShardedIndex<Index<MemorySpace>> {
  using Shard = Index<MemorySpace>;
  using Results = VectorNeighbors<MemorySpace>;

  static constexpr bool is_flat = std::is_same_v<Shard, FlatIndex<MemorySpace>>;
  using ProbeOptions = std::conditional_t<std::is_same_v<Shard, IvfPqIndex<MemorySpace>>,
                                          IvfPqSearchOptions, VectorSearchOptions>;

 public:
  ShardedIndex(const Communicator& communicator, Shard shard)
      : communicator_(communicator), shard_(std::move(shard)) {}

  ShardedIndex(const ShardedIndex&) = delete;
  ShardedIndex& operator=(const ShardedIndex&) = delete;
  ShardedIndex(ShardedIndex&&) noexcept = default;
  ShardedIndex& operator=(ShardedIndex&&) noexcept = default;
  ~ShardedIndex() = default;

  /// This rank's part, to train, fill or save. Calls on it involve no other rank.
  Shard& shard() { return shard_; }
  const Shard& shard() const { return shard_; }
  const Communicator& communicator() const { return communicator_; }
  /// What this rank sent in the latest call.
  Traffic traffic() const { return communicator_.traffic(); }

  template <class ExecutionSpace, detail::ViewLike Queries>
  void search(const ExecutionSpace& exec, const Queries& queries, std::int64_t k, Results& results,
              const VectorSearchOptions& options = {}) const {
    static_assert(is_flat, "plesio::distributed::ShardedIndex: an index with lists needs probes");
    search_shards(exec, queries, results, options, k);
  }

  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] Results search(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
                               const VectorSearchOptions& options = {}) const {
    Results results;
    search(exec, queries, k, results, options);
    return results;
  }

  /// For shards with lists: each looks at `probes` of its lists.
  template <class ExecutionSpace, detail::ViewLike Queries>
  void search(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
              std::int64_t probes, Results& results, const ProbeOptions& options = {}) const {
    static_assert(!is_flat, "plesio::distributed::ShardedIndex: a FlatIndex takes no probes");
    search_shards(exec, queries, results, options, k, probes);
  }

  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] Results search(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
                               std::int64_t probes, const ProbeOptions& options = {}) const {
    Results results;
    search(exec, queries, k, probes, results, options);
    return results;
  }

 private:
  template <class ExecutionSpace, class Queries, class Options, class... Probes>
  void search_shards(const ExecutionSpace& exec, const Queries& queries, Results& results,
                     Options options, std::int64_t k, Probes... probes) const {
    static_assert(detail::rank_of<Queries> == 2 && std::is_same_v<detail::ScalarOf<Queries>, float>,
                  "plesio::distributed::ShardedIndex: queries are a float View [query][component]");
    using Request = detail::mpi::ShardRequest<MemorySpace>;
    const auto search_shard = [&](const typename Request::Queries& rows, Workspace* workspace,
                                  plesio::VectorNeighbors<MemorySpace>& found) {
      options.workspace = workspace;
      shard_.search(exec, rows, k, probes..., found, options);
      options.plan = nullptr;  // It describes the first search, that of this rank's own queries.
    };
    detail::mpi::ShardCalls<ExecutionSpace>::search(
        exec, communicator_, memory_,
        {detail::mpi::describe_field<ExecutionSpace>(queries), k, shard_.dimensions(),
         shard_.metric(), options.workspace, search_shard},
        results);
  }

  Communicator communicator_;
  Shard shard_;
  mutable std::shared_ptr<detail::mpi::ShardMemory<MemorySpace>> memory_;
};

template <class Shard>
ShardedIndex(const Communicator&, Shard) -> ShardedIndex<Shard>;

}  // namespace plesio::distributed
