// How whole vectors are compared with centroids. By cosine, both have unit length and are compared
// by inner product.
#pragma once

#include "vectors/ivf/assign.hpp"
#include "vectors/ivf_flat/ivf_flat.hpp"

namespace plesio::detail::ivf {

inline Centroids centroids_of(const IvfFlatStore& store) {
  const Metric metric = store.flat.options.metric;
  return {store.centroids(), store.list_count, store.flat.dimensions,
          metric == Metric::cosine ? Metric::inner_product : metric};
}

template <class Value>
struct CopyForCentroids {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const Value* row = from.data + i * from.stride;
    // Each lane reads back only what it wrote.
    lanes.each(dimensions, [&](int64_t c) { to[i * dimensions + c] = widen(row[c]); });
    if (normalizes) Normalize{to, dimensions}(lanes, i);
  }

  Rows<Value> from;
  int dimensions;
  bool normalizes;
  float* to;
};

/// Presents rows as floats to compare with the centroids: in place if it can.
template <class Value>
class CoarseRows {
 public:
  CoarseRows(Carver& carver, const FlatStore& flat, int64_t rows)
      : dimensions_(flat.dimensions),
        normalizes_(flat.options.metric == Metric::cosine),
        page_(carver.take<float>(normalizes_ || std::is_same_v<Value, Half> ? rows * dimensions_
                                                                            : 0)) {}

  template <class AnyDevice>
  Rows<float> of(const AnyDevice& device, const Rows<Value>& rows) const {
    if constexpr (std::is_same_v<Value, float>) {
      if (!normalizes_) return rows;
    }
    for_each_row(device, "plesio::copy_for_centroids", rows.span.size(),
                 CopyForCentroids<Value>{rows, dimensions_, normalizes_, page_});
    return {page_, dimensions_, rows.span};
  }

 private:
  int dimensions_;
  bool normalizes_;
  float* page_;
};

}  // namespace plesio::detail::ivf
