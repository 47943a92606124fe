// Exact search among rows of any dimension, as plain data: the engine under FlatIndex and under
// `knn` by Method::gemm.
#pragma once

#include <functional>

#include <plesio/vector_options.hpp>
#include "runtime/scratch.hpp"
#include "vectors/pairs.hpp"
#include "vectors/sketch.hpp"

namespace plesio::detail::vectors {

/// A half-precision sketch of all the rows, made ahead of the search.
struct KeptSketch {
  const float* frame = nullptr;
  RowSketches<Half> rows;
};

/// The arguments must have been checked.
struct VectorSearch {
  /// [row][component] or [cloud][row][component] of Half, float or double. Those of a batch
  /// must be on the device.
  Array rows;
  /// Likewise, of float or, with double rows, of double.
  Array queries;
  Metric metric = Metric::squared_l2;
  const float* squared_norms = nullptr;  // For cosine.
  const int64_t* ids = nullptr;
  Array allowed = {};
  KeptSketch sketch = {};

  /// A batch: one segment for each cloud, on the device, in the order of their queries.
  const Segment* segments = nullptr;
  int32_t clouds = 1;
  int64_t largest_cloud = 0;  // A guess at the rows that one query meets; 0 for all.
  bool exclude_self = false;

  /// The largest key that counts, for all queries or, in their precision on the device, for each.
  double limit = infinity<double>;
  const void* limits = nullptr;

  Method method = Method::automatic;

  /// The k best of each query go to `results`, unless `matched.count` is given.
  int64_t k = 0;
  VectorViews results = {};
  Matched matched = {};
};

/// Takes one carve from `scratch`, of at most `budget` bytes. With queries on the device it does
/// not wait. Returns the method that it used. Compiled for CudaDevice and each PortableDevice.
template <class AnyDevice>
Method search_vectors(const AnyDevice& device, Scratch& scratch, size_t budget,
                      const VectorSearch& search);

/// The sizes for which a search's buffers are made.
struct TileShape {
  int64_t queries = 0;
  int64_t rows = 0;
  int64_t rows_per_query = 0;  // Before tiling.
  int dimensions = 0;
  int32_t k = 0;  // At most the number of rows; 0 when collecting.
  bool filters = false;
  bool has_sketch = false;
};

/// Chooses the method, and starts with all of the search in one tile.
TileShape whole_shape(const DeviceTraits& device, const VectorSearch& search);

/// Halves `shape` until `bytes(shape)` is within the budget. Throws Error if it never is.
TileShape fit_shape(const DeviceTraits& device, TileShape shape, size_t budget,
                    const std::function<size_t(const TileShape&)>& bytes);

/// Some consecutive queries, with all the rows that they can meet and the clouds that they are in.
struct QueryTile {
  RowRange queries;
  RowRange rows;
  RowRange clouds;
};

/// The tile of up to `most` queries from `first` on. With `one_cloud`, it stays within a cloud as
/// far as the host can tell.
QueryTile tile_at(const DeviceTraits& device, const VectorSearch& search, int32_t first,
                  int64_t most, bool one_cloud);

/// What a back end's Matcher needs besides the pairs to filter them.
template <class Low>
struct Filter {
  Sketches<Low> queries;     // [slot]
  const QueryBound* bounds;  // [slot]
  RowSketches<Low> rows;     // From the tile's first row on.
  const Segment* segments;   // Null outside a batch.
  RowRange clouds;
  bool excludes_self;
};

/// A back end's kernels for one tile of pairs, and their buffers:
///
///     Low                          the precision of its sketches
///     tiles_by_cloud               whether a tile that spans clouds wastes work
///     limit(shape)                 the largest tile that it wants
///     sketch_width(dimensions)     the values in one sketch
///     carve_rows(carver, shape)    room for the sketches of a tile's rows
///     start(device, pairs)         before the first rows of some queries
///     scan(device, pairs)          measures every pair
///     filter(device, pairs, with)  measures the pairs that their sketches cannot rule out
///     finish(device, pairs)        leaves `pairs.best` sorted
template <class AnyDevice, class Value>
class Matcher;

}  // namespace plesio::detail::vectors
