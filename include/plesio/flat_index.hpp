#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <plesio/detail/file_calls.hpp>
#include <plesio/detail/flat_calls.hpp>
#include <plesio/index_files.hpp>
#include <plesio/vector_neighbors.hpp>
#include <plesio/vector_options.hpp>

namespace plesio {

/// Exact search among vectors of any dimension, with the same bits on every back end.
///
///     plesio::FlatIndex index(exec, 128, {.metric = plesio::Metric::cosine});
///     index.add(exec, vectors);
///     auto best = index.search(exec, queries, 10);  // best.ids(q, j), best.scores(q, j)
///
/// Vectors and queries are float Views [vector][component], and ids are Views of 32- or 64-bit
/// integers, in any layout. All of them may be in host memory when the index is on a GPU.
///
/// Searches with different workspaces may run at once, but not beside a call that changes the
/// index. It can be moved but not copied.
template <class MemorySpace = DefaultMemorySpace>
class FlatIndex {
 public:
  template <class ExecutionSpace>
  FlatIndex(const ExecutionSpace& /*exec*/, std::int64_t dimensions,
            const FlatIndexOptions& options = {})
      : store_(dimensions, options) {}

  std::int64_t size() const { return store_.contents.size; }
  int dimensions() const { return store_.dimensions; }
  Metric metric() const { return store_.options.metric; }
  Storage storage() const { return store_.options.storage; }
  /// The memory that it holds.
  std::size_t bytes() const { return store_.contents.arrays.bytes; }

  /// Copies finite vectors in, and waits. Their ids count on from the largest so far, or from 0.
  /// Vectors whose scale the metric or the storage cannot resolve are an error.
  template <class ExecutionSpace, detail::ViewLike Vectors>
  void add(const ExecutionSpace& exec, const Vectors& vectors, const AddOptions& options = {}) {
    calls(exec).add(exec, store_, describe(vectors), {}, options);
  }

  /// The same with the caller's ids, which may be any but -1. They need not be distinct.
  template <class ExecutionSpace, detail::ViewLike Vectors, detail::IdView Ids>
  void add(const ExecutionSpace& exec, const Vectors& vectors, const Ids& ids,
           const AddOptions& options = {}) {
    calls(exec).add(exec, store_, describe(vectors), ids, options);
  }

  /// The k best for each query, into VectorNeighbors or VectorViews. k may exceed `size()`. A query
  /// with a NaN or infinite component gets only padding.
  template <class ExecutionSpace, detail::ViewLike Queries,
            detail::VectorResults<MemorySpace> Results>
  void search(const ExecutionSpace& exec, const Queries& queries, std::int64_t k, Results&& results,
              const VectorSearchOptions& options = {}) const {
    calls(exec).search(exec, store_, describe(queries), k, results, options);
  }

  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] VectorNeighbors<MemorySpace> search(const ExecutionSpace& exec,
                                                    const Queries& queries, std::int64_t k,
                                                    const VectorSearchOptions& options = {}) const {
    VectorNeighbors<MemorySpace> results;
    search(exec, queries, k, results, options);
    return results;
  }

  /// Every vector with d² <= bound * bound or, for the other metrics, with score >= bound. It waits
  /// for the device to learn how many there are.
  template <class ExecutionSpace, detail::ViewLike Queries>
  [[nodiscard]] VectorMatches<MemorySpace> range_search(
      const ExecutionSpace& exec, const Queries& queries, double bound,
      const VectorSearchOptions& options = {}) const {
    return calls(exec).range_search(exec, store_, describe(queries), bound, options);
  }

  /// The stored vector of each id, as a row-major View; of several with one id, the first added.
  /// An id that is not in the index is an error. It waits.
  template <class ExecutionSpace, detail::IdView Ids>
  [[nodiscard]] auto reconstruct(const ExecutionSpace& exec, const Ids& ids,
                                 const UpdateOptions& options = {}) const {
    return calls(exec).reconstruct(exec, store_, ids, options);
  }

  /// Removes every vector that has one of `ids`, and returns how many there were. It waits.
  template <class ExecutionSpace, detail::IdView Ids>
  std::int64_t remove(const ExecutionSpace& exec, const Ids& ids,
                      const UpdateOptions& options = {}) {
    return calls(exec).remove(exec, store_, ids, options);
  }

  /// Removes everything and frees the memory. Ids start from 0 again.
  void reset() { store_.contents = {}; }

  /// Replaces the file at `path` in one step, or leaves it as it was. It waits.
  template <class ExecutionSpace>
  void save(const ExecutionSpace& exec, const std::filesystem::path& path,
            const SaveOptions& options = {}) const {
    calls(exec);
    detail::FileCalls<ExecutionSpace>::save(exec, store_, path, options.format);
  }

  /// Reads a file of either format. It waits.
  template <class ExecutionSpace>
  [[nodiscard]] static FlatIndex load(const ExecutionSpace& exec, const std::filesystem::path& path,
                                      const LoadOptions& options = {}) {
    calls(exec);
    return FlatIndex(detail::FileCalls<ExecutionSpace>::load_flat(exec, path, options));
  }

 private:
  explicit FlatIndex(detail::FlatStore store) : store_(std::move(store)) {}

  template <class ExecutionSpace>
  static detail::FlatCalls<ExecutionSpace> calls(const ExecutionSpace& /*exec*/) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::FlatIndex: MemorySpace must be the execution space's own memory space");
    return {};
  }

  template <class View>
  static detail::Array describe(const View& view) {
    static_assert(
        detail::rank_of<View> == 2 && std::is_same_v<typename View::non_const_value_type, float>,
        "plesio::FlatIndex: vectors and queries are float Views [vector][component]");
    return view;
  }

  detail::FlatStore store_;
};

template <class ExecutionSpace>
FlatIndex(const ExecutionSpace&, std::int64_t, const FlatIndexOptions& = {})
    -> FlatIndex<typename ExecutionSpace::memory_space>;

}  // namespace plesio
