// Finding each query's best lists, for any device.
#pragma once

#include "vectors/ivf/cuda/sort_centroids.hpp"
#include "vectors/ivf/probes.hpp"

namespace plesio::detail::ivf {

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

/// A flat search among the centroids gives each query to one warp, and pays where its filter rules
/// most of them out. Otherwise a GPU measures them all, with the same outcome.
template <class AnyDevice>
class Prober {
 public:
  Prober(Carver& carver, const Centroids& centroids, const IvfLists& lists, int64_t queries,
         int32_t probes)
      : centroids_(centroids),
        lists_(lists.device_lists),
        count_(probes),
        way_(way_for(queries)),
        probes_(carver.take<Probe>(queries * count_)),
        best_(carver.take<int32_t>(way_ == Way::search ? queries * count_ : 0)),
        values_(carver.take<float>(queries * (way_ == Way::search ? count_ : centroids.count))) {}

  const Probe* probe(const AnyDevice& device, Tiles<AnyDevice>& tiles,
                     const Rows<float>& queries) const {
    const bool are_scores = centroids_.metric != Metric::squared_l2;
    const ProbeWriter writer{lists_, probes_};
    const int64_t count = queries.span.size();
    if (way_ == Way::search) {
      tiles.find_best(centroids_, queries, count_, best_, values_);
      device.for_each("plesio::convert_probes", count * count_,
                      ConvertProbes{best_, values_, are_scores, writer});
    } else if (way_ == Way::sort) {
      if constexpr (is_native) sort_centroids(device, centroids_, queries, count_, values_, writer);
    } else if constexpr (!AnyDevice::is_host) {
      for_each_row(device, "plesio::measure_centroids", count * centroids_.count,
                   MeasureCentroids{centroids_, queries, values_});
      for_each_row(device, "plesio::rank_centroids", count * centroids_.count,
                   RankCentroids{values_, centroids_.count, count_, writer});
    }
    return probes_;
  }

 private:
  static constexpr bool is_native = std::is_same_v<AnyDevice, CudaDevice>;

  enum class Way : uint8_t { search, rank, sort };

  Way way_for(int64_t queries) const {
    using namespace limits;
    if (AnyDevice::is_host) return Way::search;
    const double values = static_cast<double>(queries * centroids_.count) * centroids_.dimensions;
    const bool may_sort = is_native && centroids_.count <= most_sorted_centroids;
    if (values <= (may_sort ? ranked_beside_sort_values : ranked_values)) return Way::rank;
    const bool sort_pays =
        values <= sorted_values || count_ * sorted_lists_per_probe >= centroids_.count;
    return may_sort && sort_pays ? Way::sort : Way::search;
  }

  Centroids centroids_;
  const IvfList* lists_;
  int32_t count_;
  Way way_;
  Probe* probes_;
  int32_t* best_;
  float* values_;
};

}  // namespace plesio::detail::ivf
