// The host's part in Lloyd's algorithm.
#pragma once

#include <span>
#include <vector>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::ivf {

/// Several k-means problems side by side: each point is cut into `subspaces` items of `width`
/// components. Each subspace has a book of k centroids, unless all share one.
///
/// A cluster's items are added up in `parts` buckets, so that few large clusters still occupy a
/// device. Buckets depend on nothing but this shape and are summed in order, which makes every
/// centroid the same on any back end and under any cap.
struct ClusterShape {
  ClusterShape(int64_t points, int subspaces, bool shared, int32_t k, int width)
      : subspaces(subspaces),
        books(shared ? 1 : subspaces),
        k(k),
        width(width),
        parts(static_cast<int>(clamp<int64_t>(points * subspaces / clusters() / 256, 1, 1024))) {}

  PLESIO_INLINE int64_t clusters() const { return int64_t{books} * k; }
  PLESIO_INLINE int64_t buckets() const { return clusters() * parts; }

  int subspaces;
  int books;
  int32_t k;
  int width;
  int parts;
};

struct Census {
  bool operator==(const Census&) const = default;

  double error = 0;  // The sum of its items' distances.
  int64_t count = 0;
};

/// An empty cluster takes over a side of a crowded one.
struct Split {
  int32_t empty;
  int32_t crowded;
};

/// Pairs each book's empty clusters with those of the largest error, from the census of buckets.
std::vector<Split> plan_splits(const ClusterShape& shape, std::span<const Census> buckets);

}  // namespace plesio::detail::ivf
