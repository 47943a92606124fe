#include "points/nanoflann_peer.hpp"

#include <cstddef>
#include <cstdint>
#include <nanoflann.hpp>
#include <vector>

#include "points/problem.hpp"

namespace plesio::perf {
namespace {

struct Dataset {
  std::size_t kdtree_get_point_count() const { return count; }
  float kdtree_get_pt(std::size_t i, std::size_t c) const { return points[3 * i + c]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  const float* points;
  std::size_t count;
};

using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Dataset>, Dataset, 3>;

}  // namespace

Measurement measure_nanoflann(const Case& c) {
  const Problem<float> problem(c);
  const Dataset dataset{problem.points.data(), problem.points.extent(1)};
  const float* queries = problem.queries.data();
  std::vector<std::int32_t> indices(c.query_count() * c.k);
  std::vector<float> squared_distances(indices.size());
  std::vector<std::int32_t> counts(c.query_count());

  const auto call = [&] {
    const Tree tree(3, dataset);
    Kokkos::parallel_for("perf::nanoflann", Range(0, c.query_count()), [&](std::int64_t q) {
      nanoflann::KNNResultSet<float, std::int32_t> nearest(c.k);
      nearest.init(&indices[q * c.k], &squared_distances[q * c.k]);
      tree.findNeighbors(nearest, queries + 3 * q, {});
      counts[q] = static_cast<std::int32_t>(nearest.size());
    });
  };
  call();
  const double milliseconds = time_call(Space(), call);
  check_sample(problem, {indices.data(), squared_distances.data(), counts.data()});
  return {.milliseconds = milliseconds};
}

}  // namespace plesio::perf
