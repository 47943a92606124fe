#pragma once

#include "runtime/errors.hpp"
#include "vectors/ivf/ivf.hpp"
#include "vectors/ivf/tuning.hpp"
#include "vectors/pager.hpp"
#include "vectors/search.hpp"

namespace plesio::detail::ivf {

/// Rows of the library's own, on the device.
template <class T>
Array array_of(const T* data, int64_t rows, int64_t columns, int64_t stride) {
  Array array = detail::array_of(const_cast<T*>(data), {rows, columns}, stride);
  array.host_accessible = false;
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

  /// Whether what `layout` takes for any number of rows leaves room for many.
  template <class Layout>
  bool leaves_room(const Layout& layout) const {
    return measure([&](Carver& carver) { return layout(carver, 1); }) <= scratch_.budget() / 4;
  }

  /// The same as `carve`, for a layout that also has a ListGrower of this many lists.
  template <class Layout>
  auto carve_with_lists(int32_t lists, int64_t most_rows, const Layout& layout) {
    const size_t least = measure([&](Carver& carver) { return layout(carver, 1); });
    if (least > scratch_.budget() / 2) {
      fail(device_.traits().call, lists, " lists in ", shape_.dimensions,
           " dimensions need a workspace whose cap is ", least / 16 * 34 + 64,
           " bytes or more; raise it with Workspace::set_cap");
    }
    return carve(most_rows, layout);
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
