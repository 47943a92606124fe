// Finding each query's best lists, for any device.
#pragma once

#include "vectors/ivf/tiles.hpp"

namespace plesio::detail::ivf {

/// The key of two vectors, as in a flat index, or infinity if there is none.
template <class Lanes, class Other>
PLESIO_INLINE float exact_key(const Lanes& lanes, Metric metric, int dimensions, const float* query,
                              const Other& other) {
  const float key =
      metric == Metric::squared_l2
          ? lanes.sum(dimensions, [&](int64_t c) { return square(query[c] - other(c)); })
          : -lanes.sum(dimensions, [&](int64_t c) { return product(query[c], other(c)); });
  return is_finite(key) ? key : infinity<float>;
}

struct ProbeWriter {
  PLESIO_INLINE void write(int64_t place, int32_t list, float key) const {
    probes[place] = key < infinity<float>
                        ? Probe{list, lists[list].size, lists[list].first_entry, key}
                        : Probe{};
  }

  const IvfList* lists;
  Probe* probes;
};

struct ConvertProbes {
  PLESIO_INLINE void operator()(int64_t i) const {
    writer.write(i, best[i], are_scores ? -values[i] : values[i]);
  }

  const int32_t* best;
  const float* values;
  bool are_scores;
  ProbeWriter writer;
};

struct MeasureCentroids {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t item) const {
    const float* centroid = centroids.values + item % centroids.count * centroids.dimensions;
    const float key = exact_key(lanes, centroids.metric, centroids.dimensions,
                                queries.data + item / centroids.count * queries.stride,
                                [&](int64_t c) { return centroid[c]; });
    if (lanes.leads()) keys[item] = key;
  }

  Centroids centroids;
  Rows<float> queries;
  float* keys;
};

/// A list's rank is the number of better ones. Most soon find too many.
struct RankCentroids {
  static constexpr int run = 512;

  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t item) const {
    const int64_t query = item / lists;
    const auto list = static_cast<int32_t>(item % lists);
    const float key = keys[item];
    int rank = 0;
    for (int32_t first = 0; first < lists && rank < probes; first += run) {
      rank += lanes.sum(run, [&](int64_t i) {
        const int64_t rival = smaller<int64_t>(first + i, lists - 1);
        const float other = keys[query * lists + rival];
        return first + i < lists && (other < key || (other == key && rival < list)) ? 1 : 0;
      });
    }
    if (rank < probes && lanes.leads()) writer.write(query * probes + rank, list, key);
  }

  const float* keys;
  int32_t lists;
  int32_t probes;
  ProbeWriter writer;
};

/// Flat search gives a query to one warp, which is too slow for a few queries on a GPU. For those,
/// every centroid is measured and ranked side by side, with the same outcome.
template <class AnyDevice>
class Prober {
 public:
  Prober(Carver& carver, const Centroids& centroids, const IvfLists& lists, int64_t queries,
         int32_t probes)
      : centroids_(centroids),
        lists_(lists.device_lists),
        count_(probes),
        probes_(carver.take<Probe>(queries * count_)) {
    const bool directly =
        !AnyDevice::is_host &&
        queries * centroids.count <= limits::direct_probing_values / centroids.dimensions;
    best_ = carver.take<int32_t>(directly ? 0 : queries * count_);
    values_ = carver.take<float>(queries * (directly ? centroids.count : count_));
  }

  const Probe* probe(const AnyDevice& device, Tiles<AnyDevice>& tiles,
                     const Rows<float>& queries) const {
    const bool are_scores = centroids_.metric != Metric::squared_l2;
    const ProbeWriter writer{lists_, probes_};
    const int64_t count = queries.span.size();
    if (best_ != nullptr) {
      tiles.find_best(centroids_, queries, count_, best_, values_);
      device.for_each("plesio::convert_probes", count * count_,
                      ConvertProbes{best_, values_, are_scores, writer});
    } else if constexpr (!AnyDevice::is_host) {
      for_each_row(device, "plesio::measure_centroids", count * centroids_.count,
                   MeasureCentroids{centroids_, queries, values_});
      for_each_row(device, "plesio::rank_centroids", count * centroids_.count,
                   RankCentroids{values_, centroids_.count, count_, writer});
    }
    return probes_;
  }

 private:
  Centroids centroids_;
  const IvfList* lists_;
  int32_t count_;
  Probe* probes_;
  int32_t* best_;
  float* values_;
};

}  // namespace plesio::detail::ivf
