// HDBSCAN's choice among the clusters of a condensed tree, by excess of mass. It runs on the host.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::clusters {

/// HDBSCAN's λ.
template <class Scalar>
PLESIO_INLINE double density_at(Scalar squared_length) {
  return 1 / std::sqrt(converted<double>(squared_length));
}

/// It lasts from the split that makes it until it splits or dissolves. Children precede parents.
struct CondensedCluster {
  /// Shares of a lifetime are summed as integers, whose order cannot change a bit.
  static constexpr double whole_life = 0x1p32;

  double birth;  // Densities.
  double death;
  uint64_t lives;  // Of the points that fall out of it.
  int32_t fallen;
  int32_t parent;  // Or -1.
};

/// For each cluster, the chosen one that it lies in, or -1. A sole root is never chosen.
std::vector<int32_t> choose_clusters(std::span<const CondensedCluster> clusters);

}  // namespace plesio::detail::clusters
