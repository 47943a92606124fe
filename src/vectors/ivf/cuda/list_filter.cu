#include "vectors/ivf/cuda/list_filter.hpp"

#include "vectors/cuda/group_maxima.cuh"
#include "vectors/tuning.hpp"

namespace plesio::detail::ivf {

ListFilter::ListFilter(Carver& carver, const IvfLists& lists, int64_t queries, int32_t probes,
                       int32_t k)
    : k_(k),
      seed_rows_(seed_rows(lists, probes, k)),
      groups_(k == 0 ? 0 : groups_for(k, int64_t{1} << 20)),
      halves_lists_(seed_rows_ <= usual_list(lists) / 4),
      // Each set should be filled twice over, since lists choose theirs independently.
      tiles_per_set_(static_cast<int>(
          larger<int64_t>(larger<int64_t>(seed_rows_, usual_list(lists) / (halves_lists_ ? 2 : 1)) /
                              (8 * int64_t{larger(groups_, 1)}),
                          1))),
      grouper_(carver, lists, queries * probes, {tile_queries, 16 * tile_rows}, seed_rows_),
      maxima_(carver.take<uint32_t>(queries * groups_)),
      thresholds_(carver.take<float>(queries)) {}

Survivors carve_survivors(Carver& carver, const IvfLists& lists, int64_t queries, int32_t probes,
                          int32_t k) {
  const int64_t expected =
      k == 0 ? tuning::guessed_matches_per_query : int64_t{k} * probes_per_seed(probes);
  const int64_t capacity = smaller(4 * expected + 512, most_probed(lists, probes));
  return {.counts = carver.take<int32_t>(queries),
          .capacity = static_cast<int32_t>(smaller<int64_t>(capacity, 1 << 30))};
}

}  // namespace plesio::detail::ivf
