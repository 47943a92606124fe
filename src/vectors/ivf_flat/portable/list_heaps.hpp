#pragma once

#include "vectors/frame.hpp"
#include "vectors/ivf_flat/search_steps.hpp"
#include "vectors/portable/heaps_of_parts.hpp"

namespace plesio::detail::ivf {

/// What both portable kinds of ListMatcher share: the heaps, and a frame for the filter's sketches.
template <class Space, class Value>
class ListHeaps : public HeapsOfParts<Space, Value> {
 public:
  ListHeaps(Carver& carver, const FlatSearch& search, const TileShape& shape, int64_t parts)
      : HeapsOfParts<Space, Value>(
            carver, shape, smaller(parts, ListHeaps::most_parts(shape.rows_per_query, shape.k))),
        sample_{Matrix(search.of_all.rows), search.of_all.squared_norms,
                carver.take<float>(shape.filters ? shape.dimensions + 1 : 0),
                carver.take<double>(shape.filters ? frame_samples : 0)},
        fitted_{sample_.frame, shape.dimensions, search.of_all.metric} {}

  Sketcher<float, float> sketcher(const PortableDevice<Space>& device) const {
    if (sample_.frame != nullptr) fit_frame(device, sample_);
    return fitted_;
  }

  const Sketcher<float, float>& fitted() const { return fitted_; }

 private:
  FrameSample<Value> sample_;
  Sketcher<float, float> fitted_;
};

}  // namespace plesio::detail::ivf
