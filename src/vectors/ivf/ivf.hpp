// k-means and IvfPqIndex's operations on plain data. Those that take `AnyDevice` are compiled for
// CudaDevice and each PortableDevice, and change nothing unless they succeed.
#pragma once

#include <cstdint>
#include <vector>

#include <plesio/detail/ivf_store.hpp>
#include "runtime/device.hpp"
#include "vectors/rows.hpp"

namespace plesio::detail::ivf {

using namespace vectors;

/// All that an index has learned and holds, on the host.
struct Tables {
  std::vector<float> centroids;  // These two are empty if it is untrained.
  std::vector<float> codebooks;
  std::vector<int32_t> list_sizes;
  std::vector<int64_t> ids;         // List after list.
  std::vector<std::uint8_t> codes;  // Likewise, packed from the lowest bit up.
  int64_t largest_id = -1;
};

struct Search {
  const IvfStore& store;
  Array queries;
  int32_t k;
  int32_t probes;      // At most the number of lists.
  int32_t candidates;  // k, unless it re-ranks.
  const IvfPqSearchOptions& options;
  VectorViews results = {};
};

/// Operations that build, change and read an index. Their arguments must have been checked.
template <class AnyDevice>
struct Updates {
  static void kmeans(const AnyDevice& device, const Array& vectors, int32_t k,
                     const KMeansOptions& options, float* centroids, int32_t* labels);
  static void train(const AnyDevice& device, IvfStore& store, const Array& vectors,
                    const TrainOptions& options);
  static void add(const AnyDevice& device, IvfStore& store, const Array& vectors, const Array& ids,
                  const AddOptions& options);
  static int64_t remove(const AnyDevice& device, IvfStore& store, const Array& ids,
                        Workspace* workspace);
  static void reconstruct(const AnyDevice& device, const IvfStore& store, const Array& ids,
                          Workspace* workspace, float* out);
  /// The exact answer to a search, by the vectors of the ids that the index holds. It waits.
  static void search_originals(const AnyDevice& device, const Search& search, const Array& vectors);
  static Tables download(const AnyDevice& device, const IvfStore& store);
  /// Into a store that is new.
  static void upload(const AnyDevice& device, IvfStore& store, const Tables& tables,
                     Workspace* workspace);
};

/// With queries and the vectors to re-rank on the device, it does not wait.
template <class AnyDevice>
void search_lists(const AnyDevice& device, const Search& search);

// The checks behind them.

inline constexpr int64_t most_dimensions = 1 << 16;
inline constexpr int64_t most_lists = 1 << 24;

void check_lists(const char* call, int64_t dimensions, int64_t lists);
void check_shape(const char* call, int64_t dimensions, int64_t lists, int64_t subquantizers,
                 const IvfPqIndexOptions& options);
void check_kmeans(const DeviceTraits& device, const Array& vectors, int64_t k,
                  const KMeansOptions& options);
void check_centroid_training(const DeviceTraits& device, int dimensions, int32_t lists,
                             const Array& vectors, const TrainOptions& options);
void check_training(const DeviceTraits& device, const IvfStore& store, const Array& vectors,
                    const TrainOptions& options);
void require_trained(const char* call, bool is_trained);
/// Returns no more than there are lists.
int32_t checked_probes(const char* call, int64_t probes, int32_t lists);
/// Row i must be the vector with id i.
void check_originals(const DeviceTraits& device, const IvfStore& store, const Array& vectors);
void check_addition(const DeviceTraits& device, const IvfStore& store, const Array& vectors,
                    const Array& ids);

/// A checked search that lacks only its results.
Search checked_search(const DeviceTraits& device, const IvfStore& store, const Array& queries,
                      int64_t k, int64_t probes, const IvfPqSearchOptions& options);
void check_results(const DeviceTraits& device, const Search& search);

}  // namespace plesio::detail::ivf
