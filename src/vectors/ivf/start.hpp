// The start of k-means, for any device: a parallel form of k-means++.
//
// A few rounds draw about 3k candidates, favoring vectors that are far from those so far, until
// every cluster has some. Each candidate moves to the mean of its vectors, and rounds of the
// cheapest merges bring them down to k. Drawing too many and merging by cost corrects unlucky
// draws, as greedy k-means++ does by trying several, but takes about log k searches where that
// takes k.
#pragma once

#include <utility>
#include <vector>

#include "vectors/ivf/assign.hpp"
#include "vectors/ivf/lloyd.hpp"
#include "vectors/ivf/samples.hpp"
#include "vectors/ivf/start_plan.hpp"

namespace plesio::detail::ivf {

struct MergeCenters {
  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t cluster = i / dimensions;
    const int64_t c = i % dimensions;
    double mean = 0;
    for (int32_t m = starts[cluster]; m < starts[cluster + 1]; ++m) {
      const Member member = members[m];
      mean += product<double>(member.share, centers[member.cluster * dimensions + c]);
    }
    merged[i] = static_cast<float>(mean);
  }

  const int32_t* starts;
  const Member* members;
  int64_t dimensions;
  const float* centers;
  float* merged;
};

template <class AnyDevice>
class Start {
 public:
  Start(const AnyDevice& device, const Array& pool, int32_t k, const KMeansOptions& options)
      : device_(device),
        pool_(pool),
        options_(options),
        k_(k),
        dimensions_(static_cast<int>(pool.extent[1])),
        workspace_(options.workspace != nullptr ? options.workspace : &own_workspace_),
        candidates_(pool.extent[0], k, random_bits(options.seed, 1)) {
    const int64_t most = candidates_.most();
    allocate_layout(device, {}, "plesio::candidates", memory_, [&](Carver& carver) {
      centers_ = carver.take<float>(most * dimensions_);
      spare_ = carver.take<float>(most * dimensions_);
      numbers_ = carver.take<int32_t>(most);
      members_ = carver.take<Member>(most);
    });
  }

  /// Writes k centroids, and waits.
  void find(float* centroids) {
    for (auto rows = candidates_.draw(); !rows.empty(); rows = candidates_.draw()) measure(rows);
    std::vector<double> weights = move_to_means();
    while (std::ssize(weights) > k_) weights = merge(weights);
    device_.copy(centroids, centers_, sizeof(float) * k_ * dimensions_);
    device_.wait();
  }

 private:
  /// Appends a round's rows to the centers, and lets every vector of the pool try them.
  void measure(const std::vector<int32_t>& rows) {
    const auto count = static_cast<int32_t>(rows.size());
    float* drawn = centers_ + int64_t{candidates_.count() - count} * dimensions_;
    copy_listed_rows(device_, pool_, rows, numbers_, drawn);
    normalize(drawn, count);
    const Centroids round{drawn, count, dimensions_, metric_of(options_)};
    for_each_page(
        device_, pool_, 1, workspace_,
        [&](Tiles<AnyDevice>& tiles, const Rows<float>& page, int32_t* labels, float* errors) {
          assign(device_, tiles, round, page, labels, errors);
          candidates_.offer(page.span.begin, downloaded(device_, labels, page.span.size()),
                            downloaded(device_, errors, page.span.size()));
        });
    // A chance to cancel, about as often as Lloyd's iterations give one.
    if (options_.progress && options_.iterations > 0) {
      options_.progress({"centroids", 0, options_.iterations});
    }
  }

  /// Returns the weights: the number of each center's vectors or, on the sphere, their sum's
  /// length.
  std::vector<double> move_to_means() {
    const int32_t count = candidates_.count();
    const RowRange all{0, static_cast<int32_t>(pool_.extent[0])};
    const ClusterShape shape(all.size(), 1, false, count, dimensions_);
    Lloyd lloyd(device_, shape, centers_);
    Tiles tiles(device_, workspace_, dimensions_);
    auto [pager, assigned] =
        tiles.carve(page_rows(device_.traits(), pool_), [&](Carver& carver, int64_t rows) {
          return std::pair{Pager<float>(carver, device_.traits(), pool_, rows),
                           Assignments(carver, device_, shape, rows)};
        });
    device_.clear(assigned.distances, tiles.rows() * sizeof(float));  // Then no cluster is split.
    for (int64_t done = 0; done < all.size(); done += tiles.rows()) {
      const Rows<float> page = pager.fetch(device_, all.slice(done, tiles.rows()));
      device_.upload(assigned.labels, &candidates_.labels()[done],
                     page.span.size() * sizeof(int32_t));
      lloyd.tally({page.data, page.stride, 0}, page.span, assigned);
    }
    lloyd.update();

    std::vector<double> weights = lloyd.sizes();
    if (!options_.spherical) return weights;
    normalize(centers_, count, spare_);
    const std::vector<float> lengths = downloaded(device_, spare_, count);
    for (int32_t i = 0; i < count; ++i) weights[i] *= lengths[i];
    return weights;
  }

  /// One round of merges. Returns the new weights.
  std::vector<double> merge(const std::vector<double>& weights) {
    const Centroids all{centers_, static_cast<int32_t>(weights.size()), dimensions_,
                        Metric::squared_l2};
    std::vector<int32_t> nearest(2 * weights.size());
    std::vector<float> distances(nearest.size());
    for_each_page(
        device_, array_of(centers_, all.count, dimensions_, dimensions_), 2, workspace_,
        [&](Tiles<AnyDevice>& tiles, const Rows<float>& page, int32_t* labels, float* values) {
          const int64_t first = int64_t{2} * page.span.begin;
          const int64_t size = int64_t{2} * page.span.size();
          tiles.find_best(all, page, 2, labels, values);
          device_.download(&nearest[first], labels, size * sizeof(int32_t));
          device_.download(&distances[first], values, size * sizeof(float));
        });

    Merges merges = plan_merges(weights, nearest, distances, k_);
    const int64_t count = std::ssize(merges.weights);
    device_.upload(numbers_, merges.starts.data(), merges.starts.size() * sizeof(int32_t));
    device_.upload(members_, merges.members.data(), merges.members.size() * sizeof(Member));
    device_.for_each("plesio::merge_centers", count * dimensions_,
                     MergeCenters{numbers_, members_, dimensions_, centers_, spare_});
    std::swap(centers_, spare_);
    normalize(centers_, count);
    return std::move(merges.weights);
  }

  void normalize(float* rows, int64_t count, float* lengths = nullptr) const {
    for_each_row(device_, "plesio::normalize", options_.spherical ? count : 0,
                 Normalize{rows, dimensions_, lengths});
  }

  const AnyDevice& device_;
  const Array& pool_;
  const KMeansOptions& options_;
  int32_t k_;
  int dimensions_;
  Workspace own_workspace_;  // Saves each round its allocations.
  Workspace* workspace_;
  Candidates candidates_;

  Allocation memory_;
  float* centers_ = nullptr;
  float* spare_ = nullptr;
  int32_t* numbers_ = nullptr;  // Rows to copy, or the starts of merged clusters.
  Member* members_ = nullptr;
};

}  // namespace plesio::detail::ivf
