// IvfFlatIndex's operations on plain data. The vectors lie in a flat store, in the order added, and
// a list holds their rows. So a search is a flat one in which each query meets only some rows.
//
// Those that take `AnyDevice` are compiled for CudaDevice and each PortableDevice, and change
// nothing unless they succeed.
#pragma once

#include <span>

#include <plesio/detail/ivf_flat_store.hpp>
#include "vectors/flat.hpp"
#include "vectors/ivf/ivf.hpp"

namespace plesio::detail::ivf {

/// Their arguments must have been checked.
template <class AnyDevice>
struct FlatUpdates {
  static void train(const AnyDevice& device, IvfFlatStore& store, const Array& vectors,
                    const TrainOptions& options);
  static void add(const AnyDevice& device, IvfFlatStore& store, const Array& vectors,
                  const Array& ids, const AddOptions& options);
  static int64_t remove(const AnyDevice& device, IvfFlatStore& store, const Array& ids,
                        Workspace* workspace);
  /// For a new store, whose flat part is filled. `lists` has the list of each row.
  static void restore(const AnyDevice& device, IvfFlatStore& store,
                      std::span<const float> centroids, std::span<const int32_t> lists,
                      Workspace* workspace);
};

struct FlatSearch {
  const IvfFlatStore& store;
  VectorSearch of_all;  // The same search among all rows.
  int32_t probes;       // At most the number of lists.
  Workspace* workspace;
};

/// With queries on the device, it does not wait. Returns the method that it used.
template <class AnyDevice>
Method search_lists(const AnyDevice& device, const FlatSearch& search);

/// Chooses the method, and starts with all queries in one tile.
TileShape whole_shape(const DeviceTraits& device, const FlatSearch& search);

/// Uninitialized.
Allocation allocate_centroids(const Device& device, const IvfFlatStore& store);

/// An index with the same training and contents in memory of its own. It waits.
IvfFlatStore copy_of(const Device& device, const IvfFlatStore& store);

// The checks behind them.

/// The directory has up to three entries for each, under 32-bit numbers.
inline constexpr int64_t most_listed_rows = 1 << 29;

void check_training(const DeviceTraits& device, const IvfFlatStore& store, const Array& vectors,
                    const TrainOptions& options);
void check_addition(const DeviceTraits& device, const IvfFlatStore& store, const Array& vectors,
                    const Array& ids);

}  // namespace plesio::detail::ivf
