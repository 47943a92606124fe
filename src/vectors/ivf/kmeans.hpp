// k-means in any number of dimensions, for any device.
#pragma once

#include <utility>

#include "vectors/ivf/start.hpp"

namespace plesio::detail::ivf {

/// Fits centroids to all of `sample`, from a start that looks at up to `pool_rows` of it. The
/// sample, and the start if one is given, must have been inspected.
template <class AnyDevice>
void fit_centroids(const AnyDevice& device, const Array& sample, int64_t pool_rows, int32_t k,
                   const KMeansOptions& options, float* centroids) {
  const auto dimensions = static_cast<int>(sample.extent[1]);
  const auto normalize = [&] {
    for_each_row(device, "plesio::normalize", options.spherical ? k : 0,
                 Normalize{centroids, dimensions});
  };
  if (options.start.given()) {
    copy_rows(device, options.start, k, 0, centroids);
    normalize();
  } else {
    const Sample pool(device, sample, pool_rows, random_bits(options.seed, 4));
    Start(device, pool.array(), k, options).find(centroids);
  }

  const RowRange all{0, static_cast<int32_t>(sample.extent[0])};
  const ClusterShape shape(all.size(), 1, false, k, dimensions);
  Lloyd lloyd(device, shape, centroids);
  Tiles tiles(device, options.workspace, dimensions);
  auto buffers = tiles.carve(all.size(), [&](Carver& carver, int64_t rows) {
    return std::pair{Pager<float>(carver, device.traits(), sample, rows),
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
      assign(device, tiles, {centroids, k, dimensions, metric_of(options)}, page, assigned.labels,
             assigned.distances);
      lloyd.tally({page.data, page.stride, 0}, page.span, assigned);
    }
    const bool changed = lloyd.update();
    normalize();
    return changed;
  });
  device.wait();
}

/// The start measures about 3 candidates for each list, so on an eighth of the sample it costs less
/// than one of Lloyd's iterations.
inline int64_t pool_rows(int64_t sample_rows, int64_t lists) {
  return larger<int64_t>(larger(sample_rows / 8, 8 * lists), 4096);
}

/// The centroids of an inverted index, from vectors that have been inspected.
template <class AnyDevice>
void train_centroids(const AnyDevice& device, const Array& vectors, int32_t lists, Metric metric,
                     const TrainOptions& options, float* centroids) {
  if (options.centroids.given()) return copy_rows(device, options.centroids, lists, 0, centroids);
  // By inner product, a long centroid would win nearly every vector.
  const KMeansOptions coarse{.iterations = options.centroid_iterations,
                             .seed = options.seed,
                             .spherical = metric != Metric::squared_l2,
                             .progress = options.progress,
                             .workspace = options.workspace};
  const Sample sample(device, vectors, options.samples_per_centroid * lists,
                      random_bits(options.seed, 0));
  fit_centroids(device, sample.array(), pool_rows(sample.array().extent[0], lists), lists, coarse,
                centroids);
}

/// The sample that `kmeans` tries first, unless the caller sets its size.
inline int64_t usual_sample_rows(int64_t k) {
  return larger<int64_t>(256 * k, 1 << 14);
}

/// A sample has missed something, such as a small and distant cluster, if the mean error of all
/// vectors is this many times its own. Fitting to the sample alone accounts for about 1.01.
inline constexpr double most_error_ratio = 1.05;

template <class AnyDevice>
void Updates<AnyDevice>::kmeans(const AnyDevice& device, const Array& vectors, int32_t k,
                                const KMeansOptions& options, float* centroids, int32_t* labels) {
  Workspace* workspace = options.workspace;
  inspect_training(device, vectors, workspace);
  inspect(device, options.start, "starting centroid");
  const Centroids found{centroids, k, static_cast<int>(vectors.extent[1]), metric_of(options)};
  const bool is_automatic = options.samples_per_centroid == 0;
  const int64_t rows = is_automatic ? usual_sample_rows(k) : options.samples_per_centroid * k;

  const Sample sample(device, vectors, rows, random_bits(options.seed, 0));
  fit_centroids(device, sample.array(), rows, k, options, centroids);
  if (is_automatic && rows < vectors.extent[0]) {
    const double expected = label_and_measure(device, sample.array(), found, workspace, labels);
    const double error = label_and_measure(device, vectors, found, workspace, labels);
    if (error <= most_error_ratio * expected) return;
    fit_centroids(device, vectors, vectors.extent[0], k, options, centroids);
  }
  label_vectors(device, vectors, found, workspace, labels);
}

}  // namespace plesio::detail::ivf
