#include "clusters/selection.hpp"

#include <algorithm>

namespace plesio::detail::clusters {

std::vector<int32_t> choose_clusters(std::span<const CondensedCluster> clusters) {
  const auto count = static_cast<int32_t>(clusters.size());
  const bool has_sole_root = std::ranges::count(clusters, -1, &CondensedCluster::parent) == 1;
  std::vector<int32_t> chosen(count);
  std::vector<int32_t> survivors(count);  // The points of its children.
  std::vector<double> below(count);       // The most stability that those can have.
  for (int32_t c = 0; c < count; ++c) {
    const CondensedCluster& own = clusters[c];
    const double lives = static_cast<double>(own.lives) / own.whole_life + survivors[c];
    double stability = 0;
    if (own.death != own.birth) {
      stability = is_finite(own.death) ? (own.death - own.birth) * lives : infinity<double>;
    }
    chosen[c] = stability >= below[c] && !(has_sole_root && own.parent < 0) ? c : -1;
    if (own.parent < 0) continue;
    survivors[own.parent] += survivors[c] + own.fallen;
    below[own.parent] += std::max(stability, below[c]);
  }
  for (int32_t c = count - 1; c >= 0; --c) {
    const int32_t parent = clusters[c].parent;
    if (parent >= 0 && chosen[parent] >= 0) chosen[c] = chosen[parent];
  }
  return chosen;
}

}  // namespace plesio::detail::clusters
