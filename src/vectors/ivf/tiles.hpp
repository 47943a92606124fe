#pragma once

#include "vectors/ivf/ivf.hpp"
#include "vectors/ivf/tuning.hpp"
#include "vectors/pager.hpp"
#include "vectors/search.hpp"

namespace plesio::detail::ivf {

/// Rows of the library's own, on the device.
template <class T>
Array array_of(const T* data, int64_t rows, int64_t columns, int64_t stride) {
  Array array;
  array.data = const_cast<T*>(data);
  array.element = std::is_same_v<T, float> ? Element::float32 : Element::int32;
  array.rank = 2;
  array.extent[0] = rows;
  array.extent[1] = columns;
  array.stride[0] = stride;
  array.stride[1] = 1;
  array.device_accessible = true;
  return array;
}

inline int64_t page_rows(const DeviceTraits& device, int64_t rows) {
  return clamp<int64_t>(rows, 1,
                        device.is_host ? limits::host_page_rows : limits::device_page_rows);
}

inline int64_t page_rows(const DeviceTraits& device, const Array& vectors) {
  return page_rows(device, Pager<float>::page_rows(device, vectors));
}

struct Centroids {
  const float* values;
  int32_t count;
  int dimensions;
  Metric metric;
};

inline Centroids centroids_of(const IvfShape& shape, const IvfQuantizers& quantizers) {
  return {quantizers.centroids, shape.lists, shape.dimensions, shape.metric};
}

/// The workspace of a call that goes through rows in tiles. Half of the cap is for the call's own
/// buffers, and half for the flat searches among centroids that it makes.
template <class AnyDevice>
class Tiles {
 public:
  /// Errors name `dimensions` and `k`.
  Tiles(const AnyDevice& device, Workspace* workspace, int dimensions, int32_t k = 1)
      : device_(device), scratch_(device, workspace), shape_{.dimensions = dimensions, .k = k} {}

  /// Returns `layout(carver, rows)` for as many of `most_rows` as fit. Call it once.
  template <class Layout>
  auto carve(int64_t most_rows, const Layout& layout) {
    shape_.queries = most_rows;
    shape_ =
        fit_shape(device_.traits(), shape_, scratch_.budget() / 2, [&](const TileShape& tried) {
          return measure([&](Carver& carver) { return layout(carver, tried.queries); });
        });
    return scratch_.carve([&](Carver& carver) { return layout(carver, rows()); });
  }

  int64_t rows() const { return shape_.queries; }

  /// Each row's k best centroids, as FlatIndex gives them. `values` may be null.
  void find_best(const Centroids& centroids, const Rows<float>& rows, int32_t k, int32_t* best,
                 float* values) {
    const int dimensions = centroids.dimensions;
    const int64_t count = rows.span.size();
    VectorSearch search{.rows = array_of(centroids.values, centroids.count, dimensions, dimensions),
                        .queries = array_of(rows.data, count, dimensions, rows.stride),
                        .metric = centroids.metric,
                        .k = k};
    search.results.ids = array_of(best, count, k, k);
    search.results.squared_distances = search.results.scores = array_of(values, count, k, k);

    // Every search takes the workspace's second block, after the one that is already carved.
    scratch_.rewind();
    scratch_.carve([](Carver& carver) { return carver.take<std::byte>(1); });
    search_vectors(device_, scratch_, scratch_.budget() / 2, search);
  }

 private:
  const AnyDevice& device_;
  Scratch scratch_;
  TileShape shape_;
};

}  // namespace plesio::detail::ivf
