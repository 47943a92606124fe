// Training, for any device: k-means for the coarse centroids, and then, on the residuals, k-means
// in all subspaces at once.
#pragma once

#include <algorithm>
#include <vector>

#include "vectors/ivf/hypercube.hpp"
#include "vectors/ivf/kmeans.hpp"
#include "vectors/ivf/residuals.hpp"
#include "vectors/ivf/scan.hpp"

namespace plesio::detail::ivf {

/// A shared book takes its codewords from all subspaces in turn.
struct StartAtSamples {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t book = item / shape.width / shape.k;
    const int64_t symbol = item / shape.width % shape.k;
    const int64_t subspace = shape.books == shape.subspaces ? book : symbol % shape.subspaces;
    const Picks picks{count, shape.k, random_bits(seed, book)};
    codebooks[item] = residuals.at(picks[symbol], subspace * shape.width + item % shape.width);
  }

  ClusterShape shape;
  Points residuals;
  int64_t count;
  uint64_t seed;
  float* codebooks;
};

struct RepeatBook {
  PLESIO_INLINE void operator()(int64_t i) const { codebooks[size + i] = codebooks[i % size]; }

  float* codebooks;
  int64_t size;
};

template <class AnyDevice>
void start_codebooks(const AnyDevice& device, const IvfShape& shape, const TrainOptions& options,
                     const StartAtSamples& samples) {
  const CodebookStart start = options.codebook_start;
  if (start == CodebookStart::given) {
    copy_rows(device, options.codebooks, samples.shape.clusters(), 0, samples.codebooks);
  } else if (start == CodebookStart::hypercube || start == CodebookStart::pca_hypercube) {
    start_at_hypercubes(device, shape, samples.residuals, samples.count,
                        start == CodebookStart::pca_hypercube, samples.seed, samples.codebooks);
  } else {
    device.for_each("plesio::start_at_samples", samples.shape.clusters() * shape.width(), samples);
  }
}

template <class AnyDevice>
void fit_codebooks(const AnyDevice& device, const IvfShape& shape, const Array& vectors,
                   const TrainOptions& options, const IvfQuantizers& quantizers) {
  const int dimensions = shape.dimensions;
  const int64_t count = smaller(smaller(vectors.extent[0], max_rows / shape.subquantizers),
                                options.samples_per_centroid * shape.codewords());
  const RowRange all{0, static_cast<int32_t>(count)};
  const bool shared = options.codebook_start == CodebookStart::shared;
  const ClusterShape clusters(count, shape.subquantizers, shared, shape.codewords(), shape.width());

  struct Buffers {
    float* sample;
    Residuals residuals;
    Assignments assigned;
  };
  Allocation memory;
  const Buffers buffers = allocate_layout(device, {}, "plesio::residuals", memory, [&](Carver& c) {
    return Buffers{c.take<float>(count * dimensions), Residuals(c, count, dimensions),
                   Assignments(c, device, clusters, count)};
  });
  const Assignments& assigned = buffers.assigned;
  const Points residuals = buffers.residuals.points();

  copy_rows(device, vectors, count, random_bits(options.seed, 2), buffers.sample);
  label_vectors(device, array_of(buffers.sample, count, dimensions, dimensions),
                centroids_of(shape, quantizers), options.workspace, assigned.labels);
  run_items(device, "plesio::make_residuals",
            MakeResiduals{{buffers.sample, dimensions, all},
                          assigned.labels,
                          quantizers.centroids,
                          buffers.residuals});
  start_codebooks(device, shape, options,
                  {clusters, residuals, count, random_bits(options.seed, 3), quantizers.codebooks});

  Lloyd lloyd(device, clusters, quantizers.codebooks);
  iterate("codebooks", options.codebook_iterations, options.progress, [&] {
    run_items(device, "plesio::find_codewords",
              FindCodewords<AnyDevice::is_host>{buffers.residuals, count, shape.subquantizers,
                                                Codebooks(shape, quantizers.codebooks), shared,
                                                nullptr, assigned.labels, assigned.distances});
    lloyd.tally(residuals, all, assigned);
    return lloyd.update();
  });
  const int64_t book_size = int64_t{shape.codewords()} * shape.width();
  device.for_each("plesio::repeat_book", shared ? book_size * (shape.subquantizers - 1) : 0,
                  RepeatBook{quantizers.codebooks, book_size});
  device.wait();
}

/// The median of each component: a mean would follow one far centroid, and all terms would cancel.
inline std::vector<float> center_of(const IvfShape& shape, const std::vector<float>& centroids) {
  std::vector<float> center(shape.dimensions);
  std::vector<float> column(shape.lists);
  const auto middle = column.begin() + (shape.lists - 1) / 2;
  for (int c = 0; shape.metric == Metric::squared_l2 && c < shape.dimensions; ++c) {
    for (int64_t list = 0; list < shape.lists; ++list)
      column[list] = centroids[list * shape.dimensions + c];
    std::nth_element(column.begin(), middle, column.end());
    center[c] = *middle;
  }
  return center;
}

template <bool IsHost>
struct OrderForTables {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int width = shape.width();
    const auto codeword = static_cast<int>(item / width);
    ordered[TableOrder<IsHost>(shape).value(codeword >> shape.bits, codeword % shape.codewords(),
                                            static_cast<int>(item % width))] = codebooks[item];
  }

  IvfShape shape;
  const float* codebooks;
  float* ordered;
};

/// Derives the rest from the centroids and codebooks, and waits.
template <class AnyDevice>
void finish_quantizers(const AnyDevice& device, const IvfShape& shape, IvfQuantizers& quantizers) {
  std::vector<float> codebooks(int64_t{shape.dimensions} * shape.codewords());
  std::vector<float> centroids(int64_t{shape.dimensions} * shape.lists);
  device.download(centroids.data(), quantizers.centroids, centroids.size() * sizeof(float));
  const std::vector<float> center = center_of(shape, centroids);
  device.upload(quantizers.center, center.data(), center.size() * sizeof(float));
  device.for_each(
      "plesio::order_for_tables", std::ssize(codebooks),
      OrderForTables<AnyDevice::is_host>{shape, quantizers.codebooks, quantizers.table_codebooks});
  device.download(codebooks.data(), quantizers.codebooks, codebooks.size() * sizeof(float));
  quantizers.longest_residual = longest_residual(shape, codebooks);

  const Matrix table(array_of(centroids.data(), shape.lists, shape.dimensions, shape.dimensions));
  quantizers.scale = scale_of(GaugedRows(0, shape.lists), gauge_on_host(table));
  quantizers.scale.distance =
      larger<double>(quantizers.scale.distance, quantizers.longest_residual);
}

template <class AnyDevice>
void Updates<AnyDevice>::train(const AnyDevice& device, IvfStore& store, const Array& vectors,
                               const TrainOptions& options) {
  const IvfShape& shape = store.shape;
  inspect_training(device, vectors, options.workspace);
  inspect(device, options.centroids, "centroid");
  inspect(device, options.codebooks, "codeword");

  IvfQuantizers quantizers = allocate_quantizers(device, store);
  train_centroids(device, vectors, shape.lists, shape.metric, options, quantizers.centroids);
  fit_codebooks(device, shape, vectors, options, quantizers);
  finish_quantizers(device, shape, quantizers);
  store.quantizers = std::move(quantizers);
}

}  // namespace plesio::detail::ivf
