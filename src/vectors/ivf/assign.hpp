// Assigning vectors to their best centroids, for any device. Flat search does the work.
#pragma once

#include <cmath>
#include <tuple>
#include <vector>

#include "vectors/ivf/tiles.hpp"

namespace plesio::detail::ivf {

struct Normalize {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    float* row = rows + i * dimensions;
    const double length =
        std::sqrt(lanes.sum(dimensions, [&](int64_t c) { return square<double>(row[c]); }));
    if (lengths != nullptr && lanes.leads()) lengths[i] = static_cast<float>(length);
    if (length == 0) return;
    lanes.each(dimensions, [&](int64_t c) { row[c] = static_cast<float>(row[c] / length); });
  }

  float* rows;
  int dimensions;
  float* lengths = nullptr;  // Receives those that the rows had.
};

/// Turns a score against a unit centroid into how far it falls short of the best possible.
struct MeasureShortfalls {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const float length = norm_of(lanes, rows[rows.span.begin + i], dimensions);
    if (lanes.leads()) values[i] = larger(0.0F, length - values[i]);
  }

  Rows<float> rows;
  int dimensions;
  float* values;
};

inline Metric metric_of(const KMeansOptions& options) {
  return options.spherical ? Metric::inner_product : Metric::squared_l2;
}

/// Each row's best centroid, and its error: what k-means minimizes the sum of.
template <class AnyDevice>
void assign(const AnyDevice& device, Tiles<AnyDevice>& tiles, const Centroids& centroids,
            const Rows<float>& page, int32_t* labels, float* errors) {
  tiles.find_best(centroids, page, 1, labels, errors);
  for_each_row(device, "plesio::measure_shortfalls",
               centroids.metric == Metric::squared_l2 ? 0 : page.span.size(),
               MeasureShortfalls{page, centroids.dimensions, errors});
}

/// Calls `visit(tiles, page, labels, values)` for one page of the vectors after another, with room
/// on the device for `columns` labels and values for each of its rows. It waits.
template <class AnyDevice, class Visit>
void for_each_page(const AnyDevice& device, const Array& vectors, int columns, Workspace* workspace,
                   const Visit& visit) {
  const RowRange all{0, static_cast<int32_t>(vectors.extent[0])};
  Tiles tiles(device, workspace, static_cast<int>(vectors.extent[1]));
  auto [pager, labels, values] =
      tiles.carve(page_rows(device.traits(), vectors), [&](Carver& carver, int64_t rows) {
        return std::tuple{Pager<float>(carver, device.traits(), vectors, rows),
                          carver.take<int32_t>(rows * columns), carver.take<float>(rows * columns)};
      });
  for (int64_t done = 0; done < all.size(); done += tiles.rows()) {
    visit(tiles, pager.fetch(device, all.slice(done, tiles.rows())), labels, values);
  }
  device.wait();
}

template <class AnyDevice, class T>
std::vector<T> downloaded(const AnyDevice& device, const T* from, int64_t count) {
  std::vector<T> values(count);
  device.download(values.data(), from, values.size() * sizeof(T));
  return values;
}

/// Each vector's best centroid.
template <class AnyDevice>
void label_vectors(const AnyDevice& device, const Array& vectors, const Centroids& centroids,
                   Workspace* workspace, int32_t* labels) {
  for_each_page(device, vectors, 0, workspace,
                [&](Tiles<AnyDevice>& tiles, const Rows<float>& page, int32_t*, float*) {
                  tiles.find_best(centroids, page, 1, labels + page.span.begin, nullptr);
                });
}

/// The same, and returns their mean error. It is summed in order, so that pages do not change it.
template <class AnyDevice>
double label_and_measure(const AnyDevice& device, const Array& vectors, const Centroids& centroids,
                         Workspace* workspace, int32_t* labels) {
  double sum = 0;
  for_each_page(device, vectors, 1, workspace,
                [&](Tiles<AnyDevice>& tiles, const Rows<float>& page, int32_t*, float* errors) {
                  assign(device, tiles, centroids, page, labels + page.span.begin, errors);
                  for (const float error : downloaded(device, errors, page.span.size()))
                    sum += error;
                });
  return sum / static_cast<double>(vectors.extent[0]);
}

}  // namespace plesio::detail::ivf
