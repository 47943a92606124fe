// The native search of IVF-Flat: flat search's kernels measure what the filter over lists leaves.
#include <optional>

#include "vectors/cuda/select.hpp"
#include "vectors/ivf/cuda/list_filter.cuh"
#include "vectors/ivf_flat/cuda/sources.cuh"
#include "vectors/ivf_flat/search_steps.hpp"

namespace plesio::detail::ivf {

template <class Value>
class ListMatcher<CudaDevice, Value> {
 public:
  using Low = Half;

  static int sketch_width(int dimensions) { return half_sketch_width(dimensions); }

  ListMatcher(Carver& carver, const DeviceTraits& device, const FlatSearch& search,
              const TileShape& shape)
      : search_(search.of_all), dimensions_(shape.dimensions), buffers_(carver, device, shape) {
    if (!shape.filters) return;
    survivors_ = filter_.emplace(carver, search.store.lists, shape.queries, search.probes, shape.k)
                     .survivors();
    survivors_.rows = carver.take<int32_t>(shape.queries * survivors_.capacity);
  }

  Sketcher<float, Half> sketcher(const CudaDevice& /*device*/) const {
    return {search_.sketch.frame, dimensions_, search_.metric};
  }

  void match(const CudaDevice& device, const Pairs<Value>& pairs,
             const PreparedQueries<Value, Half>& queries) const {
    if (!filter_) return scan_rows(device, pairs, buffers_);
    const int64_t count = pairs.queries.span.size();
    const RowSketches<Half>& kept = search_.sketch.rows;
    const auto source = [&](const float* biases) {
      const WholeRows rows{biases, pairs.ids, pairs.allowed, survivors_.rows};
      if constexpr (std::is_same_v<Value, Half>) {
        return HalfRows{rows, pairs.rows.data, pairs.squared_norms, sketcher(device)};
      } else {
        return KeptSketches{rows, kept};
      }
    };
    filter_->run(device, filter_->grouper().group(device, pairs.probed, count),
                 {count, queries.sketches, queries.bounds, search_.limit}, source(kept.lower),
                 source(kept.upper));
    rerank(device, pairs, survivors_, buffers_);
  }

 private:
  const VectorSearch& search_;
  int dimensions_;
  SelectBuffers<float> buffers_;
  std::optional<ListFilter> filter_;
  Survivors survivors_;
};

template Method search_lists(const CudaDevice&, const FlatSearch&);

}  // namespace plesio::detail::ivf
