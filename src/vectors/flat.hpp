// FlatIndex's operations on plain data. Those that take `AnyDevice` are compiled for CudaDevice and
// each PortableDevice; they check their arguments, and change nothing unless they succeed.
#pragma once

#include <functional>

#include <plesio/detail/flat_store.hpp>
#include "runtime/scratch.hpp"
#include "vectors/search.hpp"

namespace plesio::detail::vectors {

/// The scale of a caller's vectors is checked. A stored index must open whatever its scale.
enum class Origin { file, caller };

template <class AnyDevice>
void add_vectors(const AnyDevice& device, FlatStore& store, const Array& vectors, const Array& ids,
                 const AddOptions& options, Origin origin = Origin::file);

template <class AnyDevice>
int64_t remove_vectors(const AnyDevice& device, FlatStore& store, const Array& ids,
                       Workspace* workspace);

/// `allocate(count)` returns room for that many packed rows.
template <class AnyDevice>
void reconstruct_vectors(const AnyDevice& device, const FlatStore& store, const Array& ids,
                         Workspace* workspace, const std::function<float*(int64_t)>& allocate);

struct MatchArrays {
  int64_t* offsets;
  int64_t* ids;
  float* values;
};

/// `collect(search)` runs a search that has room for `matched`. `allocate(count)` returns room for
/// that many matches, and for the offsets.
template <class AnyDevice>
Method search_range(const AnyDevice& device, size_t budget, const VectorSearch& search,
                    const std::function<Method(const VectorSearch&)>& collect,
                    const std::function<MatchArrays(int64_t)>& allocate);

// The checks and choices behind them.

void check_addition(const DeviceTraits& device, const FlatStore& store, const Array& vectors,
                    const Array& ids);
void check_ids(const DeviceTraits& device, const Array& ids);

/// A checked search that lacks only its results.
VectorSearch nearest_search(const DeviceTraits& device, const FlatStore& store,
                            const Array& queries, int64_t k, const VectorSearchOptions& options);
void check_results(const DeviceTraits& device, const FlatStore& store, const VectorSearch& search);

VectorSearch range_search(const DeviceTraits& device, const FlatStore& store, const Array& queries,
                          double bound, const VectorSearchOptions& options);

/// Tells the caller, if it asked.
void report_plan(const DeviceTraits& device, Method method, const VectorSearchOptions& options);

/// Uninitialized arrays for `capacity` vectors.
FlatArrays allocate_arrays(const Device& device, const FlatStore& store, int64_t capacity);

/// The store's contents in arrays with room for `size` vectors: its own, or a larger copy.
FlatContents with_room_for(const Device& device, const FlatStore& store, int64_t size);

/// An index with the same contents in memory of its own. It waits.
FlatStore copy_of(const Device& device, const FlatStore& store);

/// The first `size` stored vectors.
Array stored_rows(const FlatStore& store, const FlatArrays& arrays, int64_t size);

RowSketches<Half> stored_sketches(const FlatStore& store, const FlatArrays& arrays);

}  // namespace plesio::detail::vectors
