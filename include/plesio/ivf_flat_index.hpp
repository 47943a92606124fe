#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <plesio/detail/file_calls.hpp>
#include <plesio/detail/ivf_flat_calls.hpp>
#include <plesio/index_files.hpp>

namespace plesio {

/// Search among whole vectors, in lists around centroids. Within the lists that a query probes the
/// answer is exact, so with all of them it is FlatIndex's. The same calls give the same bits on
/// every back end, training included.
///
///     plesio::IvfFlatIndex index(exec, 128, /*lists=*/1024);
///     index.train(exec, vectors);
///     index.add(exec, vectors);
///     const auto probes = index.probes_for(exec, sample_queries, 10, /*recall=*/0.99);
///     auto best = index.search(exec, queries, 10, *probes);
///
/// Options, vectors, queries, ids and results are as for FlatIndex, and so is the use from several
/// threads. Every call but `search` waits for the device.
template <class MemorySpace = DefaultMemorySpace>
class IvfFlatIndex {
 public:
  template <class ExecutionSpace>
  IvfFlatIndex(const ExecutionSpace& /*exec*/, std::int64_t dimensions, std::int64_t lists,
               const FlatIndexOptions& options = {})
      : store_(dimensions, lists, options) {}

  std::int64_t size() const { return store_.lists.size; }
  int dimensions() const { return store_.flat.dimensions; }
  int lists() const { return store_.list_count; }
  Metric metric() const { return store_.flat.options.metric; }
  Storage storage() const { return store_.flat.options.storage; }
  bool is_trained() const { return store_.is_trained(); }
  /// The memory that it holds in MemorySpace.
  std::size_t bytes() const { return store_.bytes(); }
  /// The number of vectors in each list.
  std::vector<std::int64_t> list_sizes() const { return store_.lists.sizes(lists()); }

  /// Learns centroids from finite vectors like those to come, and adds none of them. The index must
  /// be empty.
  template <class ExecutionSpace, detail::ViewLike Vectors>
  void train(const ExecutionSpace& exec, const Vectors& vectors, const TrainOptions& options = {}) {
    calls(exec).train(exec, store_, vectors, options);
  }

  /// A copy, as a row-major View [list][component].
  template <class ExecutionSpace>
  [[nodiscard]] auto centroids(const ExecutionSpace& exec) const {
    return calls(exec).centroids(exec, store_);
  }

  /// Copies finite vectors into the lists of their best centroids. Their ids count on from the
  /// largest so far, or from 0.
  template <class ExecutionSpace, detail::ViewLike Vectors>
  void add(const ExecutionSpace& exec, const Vectors& vectors, const AddOptions& options = {}) {
    calls(exec).add(exec, store_, vectors, {}, options);
  }

  /// The same with the caller's ids, which may be any but -1. They need not be distinct.
  template <class ExecutionSpace, detail::ViewLike Vectors, detail::IdView Ids>
  void add(const ExecutionSpace& exec, const Vectors& vectors, const Ids& ids,
           const AddOptions& options = {}) {
    calls(exec).add(exec, store_, vectors, ids, options);
  }

  /// The k best in each query's `probes` best lists, into VectorNeighbors or VectorViews. k may
  /// exceed `size()`, and `probes` may exceed `lists()`.
  template <class ExecutionSpace, detail::ViewLike Queries,
            detail::VectorResults<MemorySpace> Results>
  void search(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
              std::int64_t probes, Results&& results,
              const VectorSearchOptions& options = {}) const {
    calls(exec).search(exec, store_, queries, k, probes, results, options);
  }

  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] VectorNeighbors<MemorySpace> search(const ExecutionSpace& exec,
                                                    const Queries& queries, std::int64_t k,
                                                    std::int64_t probes,
                                                    const VectorSearchOptions& options = {}) const {
    VectorNeighbors<MemorySpace> results;
    search(exec, queries, k, probes, results, options);
    return results;
  }

  /// Every vector of those lists with d² <= bound * bound or, for the other metrics, with
  /// score >= bound.
  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] VectorMatches<MemorySpace> range_search(
      const ExecutionSpace& exec, const Queries& queries, double bound, std::int64_t probes,
      const VectorSearchOptions& options = {}) const {
    return calls(exec).range_search(exec, store_, queries, bound, probes, options);
  }

  /// The least probes with which these queries find the share `recall` of their exact k best. All
  /// lists reach any recall, so there is always a value.
  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] std::optional<std::int64_t> probes_for(
      const ExecutionSpace& exec, const Queries& sample_queries, std::int64_t k, double recall,
      const VectorSearchOptions& options = {}) const {
    return calls(exec).probes_for(exec, store_, sample_queries, k, recall, options);
  }

  /// The stored vector of each id, as a row-major View; of several with one id, the first added.
  /// An id that is not in the index is an error.
  template <class ExecutionSpace, detail::IdView Ids>
  [[nodiscard]] auto reconstruct(const ExecutionSpace& exec, const Ids& ids,
                                 const UpdateOptions& options = {}) const {
    return calls(exec).reconstruct(exec, store_, ids, options);
  }

  /// Removes every vector that has one of `ids`, and returns how many there were.
  template <class ExecutionSpace, detail::IdView Ids>
  std::int64_t remove(const ExecutionSpace& exec, const Ids& ids,
                      const UpdateOptions& options = {}) {
    return calls(exec).remove(exec, store_, ids, options);
  }

  /// Removes all vectors and keeps the training. Ids start from 0 again.
  void reset() { store_.remove_all(); }

  /// Replaces the file at `path` in one step, or leaves it as it was.
  template <class ExecutionSpace>
  void save(const ExecutionSpace& exec, const std::filesystem::path& path,
            const SaveOptions& options = {}) const {
    calls(exec);
    detail::FileCalls<ExecutionSpace>::save(exec, store_, path, options.format);
  }

  /// Reads a file of either format.
  template <class ExecutionSpace>
  [[nodiscard]] static IvfFlatIndex load(const ExecutionSpace& exec,
                                         const std::filesystem::path& path,
                                         const LoadOptions& options = {}) {
    calls(exec);
    return IvfFlatIndex(detail::FileCalls<ExecutionSpace>::load_ivf_flat(exec, path, options));
  }

 private:
  explicit IvfFlatIndex(detail::IvfFlatStore store) : store_(std::move(store)) {}

  template <class ExecutionSpace>
  static detail::IvfFlatCalls<ExecutionSpace> calls(const ExecutionSpace& /*exec*/) {
    static_assert(
        std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
        "plesio::IvfFlatIndex: MemorySpace must be the execution space's own memory space");
    return {};
  }

  detail::IvfFlatStore store_;
};

template <class ExecutionSpace>
IvfFlatIndex(const ExecutionSpace&, std::int64_t, std::int64_t, const FlatIndexOptions& = {})
    -> IvfFlatIndex<typename ExecutionSpace::memory_space>;

}  // namespace plesio
