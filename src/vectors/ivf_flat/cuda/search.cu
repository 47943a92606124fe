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
    filter_.emplace(carver, search.store.lists, shape.queries, search.probes, shape.k);
    survivors_ = carve_survivors(carver, search.store.lists, shape.queries, search.probes, shape.k);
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
    const auto filter = [&]<class Source>(Source lower) {
      Source upper = lower;
      upper.biases = kept.upper;
      filter_->run(device, filter_->grouper().group(device, pairs.probed, count),
                   {count, queries.sketches, queries.bounds, search_.limit}, lower, upper,
                   survivors_);
    };
    const auto rows = [&](const Half* values, int stride) {
      return WholeRows{values,        static_cast<uint32_t>(stride),
                       kept.lower,    pairs.ids,
                       pairs.allowed, survivors_.rows};
    };
    if constexpr (std::is_same_v<Value, float>) {
      filter(KeptSketches{rows(kept.values, kept.width)});
    } else if (dimensions_ % HalfRows<true>::width == 0) {
      filter(HalfRows<true>{rows(pairs.rows.data, dimensions_), pairs.squared_norms,
                            sketcher(device)});
    } else {
      filter(HalfRows<false>{rows(pairs.rows.data, dimensions_), pairs.squared_norms,
                             sketcher(device)});
    }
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
