#include "points/nanoflann_peer.hpp"

#include <cstddef>
#include <memory>
#include <nanoflann.hpp>

namespace plesio::perf {
namespace {

template <class Scalar>
struct Dataset {
  std::size_t kdtree_get_point_count() const { return count; }
  Scalar kdtree_get_pt(std::size_t i, std::size_t c) const { return points[3 * i + c]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  const Scalar* points;
  std::size_t count;
};

template <class Scalar>
using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<Scalar, Dataset<Scalar>>,
                                        Dataset<Scalar>, 3>;

}  // namespace

template <class Scalar>
NanoflannSearch<Scalar> nanoflann_tree(const Scalar* points, std::int64_t count, int leaf_size) {
  const auto dataset =
      std::make_shared<Dataset<Scalar>>(Dataset<Scalar>{points, static_cast<std::size_t>(count)});
  return
      [dataset, tree = std::make_shared<Tree<Scalar>>(
                    3, *dataset, nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size))](
          const Scalar* query, std::int64_t k, std::int32_t* indices, Scalar* squared_distances) {
        nanoflann::KNNResultSet<Scalar, std::int32_t> nearest(k);
        nearest.init(indices, squared_distances);
        tree->findNeighbors(nearest, query, {});
        return static_cast<std::int32_t>(nearest.size());
      };
}

template NanoflannSearch<float> nanoflann_tree(const float*, std::int64_t, int);
template NanoflannSearch<double> nanoflann_tree(const double*, std::int64_t, int);

}  // namespace plesio::perf
