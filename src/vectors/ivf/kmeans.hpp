// k-means in any number of dimensions, for any device. Flat search does the assignment.
#pragma once

#include <cmath>
#include <tuple>

#include "vectors/ivf/lloyd.hpp"
#include "vectors/ivf/samples.hpp"

namespace plesio::detail::ivf {

struct Normalize {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    float* row = rows + i * dimensions;
    const double length =
        std::sqrt(lanes.sum(dimensions, [&](int64_t c) { return square<double>(row[c]); }));
    if (length == 0) return;
    lanes.each(dimensions, [&](int64_t c) { row[c] = static_cast<float>(row[c] / length); });
  }

  float* rows;
  int dimensions;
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

/// The vectors, and the start if there is one, must have been inspected.
template <class AnyDevice>
void fit_centroids(const AnyDevice& device, const Array& vectors, int32_t k,
                   const KMeansOptions& options, float* centroids) {
  const auto dimensions = static_cast<int>(vectors.extent[1]);
  const auto normalize = [&] {
    for_each_row(device, "plesio::normalize", options.spherical ? k : 0,
                 Normalize{centroids, dimensions});
  };
  const Sample sample(device, vectors, options.samples_per_centroid * k,
                      random_bits(options.seed, 0));
  copy_rows(device, options.start.given() ? options.start : sample.array(), k,
            random_bits(options.seed, 1), centroids);
  normalize();

  const Span all{0, static_cast<int32_t>(sample.array().extent[0])};
  const ClusterShape shape(all.size(), 1, false, k, dimensions);
  Lloyd lloyd(device, shape, centroids);
  Tiles tiles(device, options.workspace, dimensions);
  auto buffers = tiles.carve(all.size(), [&](Carver& carver, int64_t rows) {
    return std::pair{Pager<float>(carver, device.traits(), sample.array(), rows),
                     Assignments(carver, device, shape, rows)};
  });
  const Assignments& assigned = buffers.second;

  Rows<float> page;
  iterate("centroids", options.iterations, options.progress, [&] {
    for (int64_t done = 0; done < all.size(); done += tiles.rows()) {
      // A sample that fits in one page is fetched once.
      if (page.span.size() != all.size()) {
        page = buffers.first.fetch(device, all.slice(done, tiles.rows()));
      }
      tiles.find_best({centroids, k, dimensions, metric_of(options)}, page, 1, assigned.labels,
                      assigned.distances);
      for_each_row(device, "plesio::measure_shortfalls", options.spherical ? page.span.size() : 0,
                   MeasureShortfalls{page, dimensions, assigned.distances});
      lloyd.tally({page.data, page.stride, 0}, page.span, assigned);
    }
    const bool changed = lloyd.update();
    normalize();
    return changed;
  });
  device.wait();
}

/// Each vector's best centroid.
template <class AnyDevice>
void label_vectors(const AnyDevice& device, const Array& vectors, const Centroids& centroids,
                   Workspace* workspace, int32_t* labels) {
  const Span all{0, static_cast<int32_t>(vectors.extent[0])};
  Tiles tiles(device, workspace, centroids.dimensions);
  auto pager = tiles.carve(page_rows(device.traits(), vectors), [&](Carver& carver, int64_t rows) {
    return Pager<float>(carver, device.traits(), vectors, rows);
  });
  for (int64_t done = 0; done < all.size(); done += tiles.rows()) {
    tiles.find_best(centroids, pager.fetch(device, all.slice(done, tiles.rows())), 1, labels + done,
                    nullptr);
  }
  device.wait();
}

template <class AnyDevice>
void Updates<AnyDevice>::kmeans(const AnyDevice& device, const Array& vectors, int32_t k,
                                const KMeansOptions& options, float* centroids, int32_t* labels) {
  inspect(device, vectors, "vector");
  inspect(device, options.start, "starting centroid");
  fit_centroids(device, vectors, k, options, centroids);
  label_vectors(device, vectors,
                {centroids, k, static_cast<int>(vectors.extent[1]), metric_of(options)},
                options.workspace, labels);
}

}  // namespace plesio::detail::ivf
