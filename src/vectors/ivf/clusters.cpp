#include "vectors/ivf/clusters.hpp"

#include <algorithm>

namespace plesio::detail::ivf {

std::vector<Split> plan_splits(const ClusterShape& shape, std::span<const Census> buckets) {
  std::vector<Split> splits;
  std::vector<int32_t> empty;
  std::vector<std::pair<double, int32_t>> crowded;
  for (int book = 0; book < shape.books; ++book) {
    empty.clear();
    crowded.clear();
    for (int32_t cluster = book * shape.k; cluster < (book + 1) * shape.k; ++cluster) {
      Census total;
      for (const Census& part : buckets.subspan(int64_t{cluster} * shape.parts, shape.parts)) {
        total = {total.error + part.error, total.count + part.count};
      }
      if (total.count == 0) empty.push_back(cluster);
      if (total.count > 1 && total.error > 0) crowded.emplace_back(-total.error, cluster);
    }
    const auto count = smaller(std::ssize(empty), std::ssize(crowded));
    std::partial_sort(crowded.begin(), crowded.begin() + count, crowded.end());
    for (int64_t i = 0; i < count; ++i) splits.push_back({empty[i], crowded[i].second});
  }
  return splits;
}

}  // namespace plesio::detail::ivf
