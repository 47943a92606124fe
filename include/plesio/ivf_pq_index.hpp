#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <plesio/detail/file_calls.hpp>
#include <plesio/detail/ivf_calls.hpp>
#include <plesio/index_files.hpp>
#include <plesio/ivf_pq_options.hpp>
#include <plesio/vector_neighbors.hpp>

namespace plesio {

/// Approximate search among vectors that are kept as short codes, in lists around centroids. The
/// same calls give the same bits on every back end, training included.
///
///     plesio::IvfPqIndex index(exec, 128, /*lists=*/1024, /*subquantizers=*/32);
///     index.train(exec, vectors);
///     index.add(exec, vectors);
///     auto best = index.search(exec, queries, 10, /*probes=*/32);
///
/// Vectors, queries, ids and results are as for FlatIndex, and so is the use from several threads.
/// Every call but `search` waits for the device.
template <class MemorySpace = DefaultMemorySpace>
class IvfPqIndex {
 public:
  /// `subquantizers` must divide `dimensions`.
  template <class ExecutionSpace>
  IvfPqIndex(const ExecutionSpace& /*exec*/, std::int64_t dimensions, std::int64_t lists,
             std::int64_t subquantizers, const IvfPqIndexOptions& options = {})
      : store_(dimensions, lists, subquantizers, options) {}

  std::int64_t size() const { return store_.contents.size; }
  int dimensions() const { return store_.shape.dimensions; }
  int lists() const { return store_.shape.lists; }
  int subquantizers() const { return store_.shape.subquantizers; }
  int bits() const { return store_.shape.bits; }
  int code_bytes() const { return store_.shape.code_bytes(); }
  Metric metric() const { return store_.shape.metric; }
  bool is_trained() const { return store_.is_trained(); }
  bool has_precomputed_terms() const { return store_.has_terms(); }
  /// The memory that it holds in MemorySpace.
  std::size_t bytes() const { return store_.bytes(); }

  /// The number of vectors in each list.
  std::vector<std::int64_t> list_sizes() const { return store_.contents.sizes(lists()); }

  /// Learns centroids and codebooks from finite vectors like those to come, and adds none of them.
  /// The index must be empty.
  template <class ExecutionSpace, detail::ViewLike Vectors>
  void train(const ExecutionSpace& exec, const Vectors& vectors, const TrainOptions& options = {}) {
    calls(exec).train(exec, store_, vectors, options);
  }

  /// A copy, as a row-major View [list][component].
  template <class ExecutionSpace>
  [[nodiscard]] auto centroids(const ExecutionSpace& exec) const {
    return calls(exec).centroids(exec, store_);
  }

  /// A copy, as a row-major View [subquantizer][codeword][component].
  template <class ExecutionSpace>
  [[nodiscard]] auto codebooks(const ExecutionSpace& exec) const {
    return calls(exec).codebooks(exec, store_);
  }

  /// Encodes finite vectors. Their ids count on from the largest so far, or from 0.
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

  /// The k best in each query's `probes` best lists, by the vectors that their codes stand for.
  /// k may exceed `size()`, and `probes` may exceed `lists()`.
  template <class ExecutionSpace, detail::ViewLike Queries,
            detail::VectorResults<MemorySpace> Results>
  void search(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
              std::int64_t probes, Results&& results,
              const IvfPqSearchOptions& options = {}) const {
    calls(exec).search(exec, store_, queries, k, probes, results, options);
  }

  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] VectorNeighbors<MemorySpace> search(const ExecutionSpace& exec,
                                                    const Queries& queries, std::int64_t k,
                                                    std::int64_t probes,
                                                    const IvfPqSearchOptions& options = {}) const {
    VectorNeighbors<MemorySpace> results;
    search(exec, queries, k, probes, results, options);
    return results;
  }

  /// The least probes with which these queries find the share `recall` of their exact k best, or
  /// none if the codes are too coarse for that. Row i of `vectors` is the vector with id i.
  template <class ExecutionSpace, detail::ViewLike Queries, detail::ViewLike Vectors>
  [[nodiscard]] std::optional<std::int64_t> probes_for(
      const ExecutionSpace& exec, const Queries& sample_queries, std::int64_t k, double recall,
      const Vectors& vectors, const IvfPqSearchOptions& options = {}) const {
    return calls(exec).probes_for(exec, store_, sample_queries, k, recall, vectors, options);
  }

  /// The same for a search that re-ranks, and so has the vectors among its options.
  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] std::optional<std::int64_t> probes_for(
      const ExecutionSpace& exec, const Queries& sample_queries, std::int64_t k, double recall,
      const IvfPqSearchOptions& options = {}) const {
    return calls(exec).probes_for(exec, store_, sample_queries, k, recall, options.rerank.vectors,
                                  options);
  }

  /// The vector that each id's code stands for, as a row-major View; of several with one id, the
  /// first in the lowest list. An id that is not in the index is an error.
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
  void reset() { store_.contents = {}; }

  /// Replaces the file at `path` in one step, or leaves it as it was.
  template <class ExecutionSpace>
  void save(const ExecutionSpace& exec, const std::filesystem::path& path,
            const SaveOptions& options = {}) const {
    calls(exec);
    detail::FileCalls<ExecutionSpace>::save(exec, store_, path, options.format);
  }

  /// Reads a file of either format.
  template <class ExecutionSpace>
  [[nodiscard]] static IvfPqIndex load(const ExecutionSpace& exec,
                                       const std::filesystem::path& path,
                                       const LoadOptions& options = {}) {
    calls(exec);
    return IvfPqIndex(detail::FileCalls<ExecutionSpace>::load_ivf(exec, path, options));
  }

 private:
  explicit IvfPqIndex(detail::IvfStore store) : store_(std::move(store)) {}

  template <class ExecutionSpace>
  static detail::IvfCalls<ExecutionSpace> calls(const ExecutionSpace& /*exec*/) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::IvfPqIndex: MemorySpace must be the execution space's own memory space");
    return {};
  }

  detail::IvfStore store_;
};

template <class ExecutionSpace>
IvfPqIndex(const ExecutionSpace&, std::int64_t, std::int64_t, std::int64_t,
           const IvfPqIndexOptions& = {}) -> IvfPqIndex<typename ExecutionSpace::memory_space>;

}  // namespace plesio
