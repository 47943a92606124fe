// The half of Lloyd's algorithm that follows assignment, for coarse centroids and codebooks alike.
#pragma once

#include <utility>

#include "vectors/ivf/clusters.hpp"
#include "vectors/ivf/groups.hpp"
#include "vectors/ivf/store.hpp"

namespace plesio::detail::ivf {

/// Points in tiles of 2^`tile_bits`, in each of which one component of all points comes before the
/// next. With no bits, these are plain rows.
struct Points {
  PLESIO_INLINE const float& at(int64_t point, int64_t component) const {
    const int64_t in_tile = point & ((1 << tile_bits) - 1);
    return values[(point >> tile_bits) * tile_stride + (component << tile_bits) + in_tile];
  }

  const float* values;
  int64_t tile_stride;
  int tile_bits;
};

/// What assignment gives for a page of points, and room to sort it.
struct Assignments {
  Assignments(Carver& carver, const Device& device, const ClusterShape& shape, int64_t points)
      : labels(carver.take<int32_t>(points * shape.subspaces)),
        distances(carver.take<float>(points * shape.subspaces)),
        grouper(carver, device, points * shape.subspaces, shape.buckets()) {}

  int32_t* labels;  // [point][subspace]
  float* distances;
  Grouper grouper;
};

struct BucketOf {
  PLESIO_INLINE int64_t operator()(int64_t item) const {
    const int64_t number = first_item + item;
    const int64_t cluster = number % shape.books * shape.k + labels[item];
    return cluster * shape.parts + number / shape.books % shape.parts;
  }

  ClusterShape shape;
  const int32_t* labels;
  int64_t first_item;
};

/// One component of a bucket: its sum, and its value in the item farthest from the centroid.
struct Tally {
  double sum;
  float farthest_distance;
  float farthest_value;
};

struct TallyBuckets {
  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t bucket = i / shape.width;
    const int64_t c = i % shape.width;
    const int32_t begin = starts[bucket];
    const int32_t end = starts[bucket + 1];
    Tally tally = tallies[i];
    double error = c == 0 ? census[bucket].error : 0;
    // Loading a few items before adding any keeps a GPU from waiting for each in turn.
    constexpr int batch = 8;
    for (int64_t first = begin; first < end; first += batch) {
      float values[batch];
      float lengths[batch];
      PLESIO_UNROLL
      for (int j = 0; j < batch; ++j) {
        const int32_t item = groups.item(smaller<int64_t>(first + j, end - 1));
        values[j] = points.at(item / shape.subspaces, item % shape.subspaces * shape.width + c);
        lengths[j] = distances[item];
      }
      PLESIO_UNROLL
      for (int j = 0; j < batch; ++j) {
        if (first + j >= end) break;
        tally.sum += values[j];
        error += lengths[j];
        if (lengths[j] > tally.farthest_distance) tally = Tally{tally.sum, lengths[j], values[j]};
      }
    }
    tallies[i] = tally;
    if (c == 0) census[bucket] = Census{error, census[bucket].count + end - begin};
  }

  ClusterShape shape;
  Points points;
  const float* distances;
  Groups groups;
  const int32_t* starts;
  Tally* tallies;
  Census* census;
};

struct MoveCentroids {
  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t first = i / shape.width * shape.parts;
    double sum = 0;
    int64_t count = 0;
    for (int64_t bucket = first; bucket < first + shape.parts; ++bucket) {
      sum += tallies[bucket * shape.width + i % shape.width].sum;
      count += census[bucket].count;
    }
    if (count > 0) centroids[i] = static_cast<float>(sum / static_cast<double>(count));
  }

  ClusterShape shape;
  const Tally* tallies;
  const Census* census;
  float* centroids;
};

/// Puts an empty cluster's centroid a short way from a crowded one's toward its farthest item, so
/// that it wins that item and about half of the others.
struct SplitClusters {
  PLESIO_INLINE void operator()(int64_t i) const {
    const Split split = splits[i / shape.width];
    const int64_t c = i % shape.width;
    Tally farthest{};
    for (int part = 0; part < shape.parts; ++part) {
      const Tally tally = tallies[(int64_t{split.crowded} * shape.parts + part) * shape.width + c];
      if (tally.farthest_distance > farthest.farthest_distance) farthest = tally;
    }
    const float from = centroids[int64_t{split.crowded} * shape.width + c];
    const float moved = from + product(farthest.farthest_value - from, 0.0625F);
    centroids[int64_t{split.empty} * shape.width + c] =
        moved != from ? moved : farthest.farthest_value;
  }

  ClusterShape shape;
  const Tally* tallies;
  const Split* splits;
  float* centroids;
};

template <class AnyDevice>
class Lloyd {
 public:
  /// `centroids` is [book][cluster][component].
  Lloyd(const AnyDevice& device, const ClusterShape& shape, float* centroids)
      : device_(device), shape_(shape), centroids_(centroids) {
    allocate_layout(device, {}, "plesio::clusters", memory_, [&](Carver& carver) {
      tallies_ = carver.take<Tally>(shape.buckets() * shape.width);
      census_ = carver.take<Census>(shape.buckets());
      splits_ = carver.take<Split>(shape.clusters());
    });
  }

  /// Counts in a page of assigned points. An iteration's pages come in order, from point 0 on.
  void tally(const Points& page, RowRange span, const Assignments& assigned) {
    if (span.begin == 0) device_.clear(memory_.memory.get(), memory_.bytes);
    const Groups groups = assigned.grouper.sort(
        device_, int64_t{span.size()} * shape_.subspaces,
        BucketOf{shape_, assigned.labels, int64_t{span.begin} * shape_.subspaces});
    device_.for_each("plesio::tally_buckets", shape_.buckets() * shape_.width,
                     TallyBuckets{shape_, page, assigned.distances, groups,
                                  assigned.grouper.starts(), tallies_, census_});
  }

  /// Ends an iteration. Returns false if it went as the one before did.
  bool update() {
    device_.for_each("plesio::move_centroids", shape_.clusters() * shape_.width,
                     MoveCentroids{shape_, tallies_, census_, centroids_});
    std::vector<Census> census(shape_.buckets());
    device_.download(census.data(), census_, census.size() * sizeof(Census));
    if (const std::vector<Split> splits = plan_splits(shape_, census); !splits.empty()) {
      device_.upload(splits_, splits.data(), splits.size() * sizeof(Split));
      device_.for_each("plesio::split_clusters", std::ssize(splits) * shape_.width,
                       SplitClusters{shape_, tallies_, splits_, centroids_});
    }
    std::swap(census, last_census_);
    return census != last_census_;
  }

  /// The number of items in each cluster, at the last `update`.
  std::vector<double> sizes() const {
    std::vector<double> sizes(shape_.clusters());
    for (int64_t bucket = 0; bucket < shape_.buckets(); ++bucket) {
      sizes[bucket / shape_.parts] += static_cast<double>(last_census_[bucket].count);
    }
    return sizes;
  }

 private:
  const AnyDevice& device_;
  ClusterShape shape_;
  float* centroids_;
  Allocation memory_;
  Tally* tallies_ = nullptr;  // [bucket][component]
  Census* census_ = nullptr;  // [bucket]
  Split* splits_ = nullptr;
  std::vector<Census> last_census_;
};

/// Calls `iteration()` up to `most` times, while it returns true.
template <class Iteration>
void iterate(const char* stage, int most, const ProgressCallback& progress,
             const Iteration& iteration) {
  for (int done = 0; done < most;) {
    done = iteration() ? done + 1 : most;
    if (progress) progress({stage, done, most});
  }
}

}  // namespace plesio::detail::ivf
