#include "points/nanoflann_peer.hpp"

#include <cstddef>
#include <memory>
#include <nanoflann.hpp>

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

NanoflannSearch nanoflann_tree(const float* points, std::int64_t count, int leaf_size) {
  const auto dataset = std::make_shared<Dataset>(Dataset{points, static_cast<std::size_t>(count)});
  return [dataset, tree = std::make_shared<Tree>(
                       3, *dataset, nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size))](
             const float* query, std::int64_t k, std::int32_t* indices, float* squared_distances) {
    nanoflann::KNNResultSet<float, std::int32_t> nearest(k);
    nearest.init(indices, squared_distances);
    tree->findNeighbors(nearest, query, {});
    return static_cast<std::int32_t>(nearest.size());
  };
}

}  // namespace plesio::perf
