// What all ways to find a query's best lists share.
#pragma once

#include "vectors/ivf/tiles.hpp"

namespace plesio::detail::ivf {

/// The key of two vectors is infinity if there is none.
PLESIO_INLINE float key_from(Metric metric, float sum) {
  const float key = metric == Metric::squared_l2 ? sum : -sum;
  return is_finite(key) ? key : infinity<float>;
}

/// As in a flat index.
template <class Lanes, class Other>
PLESIO_INLINE float exact_key(const Lanes& lanes, Metric metric, int dimensions, const float* query,
                              const Other& other) {
  return key_from(
      metric, metric == Metric::squared_l2
                  ? lanes.sum(dimensions, [&](int64_t c) { return square(query[c] - other(c)); })
                  : lanes.sum(dimensions, [&](int64_t c) { return product(query[c], other(c)); }));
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

}  // namespace plesio::detail::ivf
