// Vectors like embeddings: clusters in 16 dimensions, mixed into many, plus a little noise.
#pragma once

#include <plesio/vector_neighbors.hpp>

#include "support/check.hpp"

namespace plesio::perf {

using Vectors = Kokkos::View<float**, Kokkos::LayoutRight, Space>;
using HostVectors = Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::HostSpace>;

PLESIO_INLINE float normal(Random& random, float deviation) {
  const float radius = std::sqrt(-2 * std::log(1 - random.uniform<float>()));
  return deviation * radius * std::cos(static_cast<float>(2 * M_PI) * random.uniform<float>());
}

struct DrawNormals {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    Random random(seed, i);
    values[i] = normal(random, deviation);
  }

  std::uint64_t seed;
  float deviation;
  float* values;
};

inline Vectors draw_normals(std::uint64_t seed, std::int64_t rows, int columns, float deviation) {
  Vectors drawn("perf::normals", rows, columns);
  Kokkos::parallel_for("perf::draw_normals", Range(0, rows * columns),
                       DrawNormals{seed, deviation, drawn.data()});
  return drawn;
}

struct DrawEmbeddings {
  static constexpr int clusters = 1000;
  static constexpr int latent_dimensions = 16;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    Random random(seed, i);
    const auto cluster = static_cast<int>(random.uniform() * clusters);
    float latent[latent_dimensions];
    for (int j = 0; j < latent_dimensions; ++j)
      latent[j] = centers(cluster, j) + normal(random, 0.5F);
    for (std::size_t c = 0; c < vectors.extent(1); ++c) {
      float value = normal(random, 0.1F);
      for (int j = 0; j < latent_dimensions; ++j) value += latent[j] * mixing(j, c);
      vectors(i, c) = value;
    }
  }

  std::uint64_t seed;
  Vectors centers;
  Vectors mixing;
  Vectors vectors;
};

/// Every seed draws from the same clusters.
inline Vectors draw_embeddings(std::uint64_t seed, std::int64_t count, int dimensions) {
  constexpr int latent = DrawEmbeddings::latent_dimensions;
  const DrawEmbeddings draw{seed, draw_normals(1001, DrawEmbeddings::clusters, latent, 1),
                            draw_normals(1002, latent, dimensions, 0.25F),
                            Vectors("perf::embeddings", count, dimensions)};
  Kokkos::parallel_for("perf::draw_embeddings", Range(0, count), draw);
  return draw.vectors;
}

/// Throws unless a sample of a flat index's answer equals brute force.
inline void check_best(const Vectors& vectors, const Vectors& queries,
                       const VectorNeighbors<>& best, Metric metric, Storage storage) {
  const auto& values = metric == Metric::squared_l2 ? best.squared_distances : best.scores;
  check_sample<float, std::int64_t>({.points = vectors.data(),
                                     .point_count = vectors.extent_int(0),
                                     .queries = queries.data(),
                                     .query_count = queries.extent_int(0),
                                     .dimensions = vectors.extent_int(1),
                                     .k = best.ids.extent_int(1),
                                     .metric = metric,
                                     .storage = storage},
                                    {best.ids.data(), values.data(), best.counts.data()});
}

}  // namespace plesio::perf
