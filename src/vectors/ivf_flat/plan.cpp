#include "runtime/errors.hpp"
#include "vectors/ivf/lists.hpp"
#include "vectors/ivf/tuning.hpp"
#include "vectors/ivf_flat/ivf_flat.hpp"
#include "vectors/tuning.hpp"

namespace plesio::detail::ivf {
namespace {

bool filter_pays(const DeviceTraits& device, const FlatSearch& search, const TileShape& shape) {
  const int64_t usual = usual_list(search.store.lists);
  const auto probes = static_cast<double>(shape.queries * search.probes);
  if (usual * search.probes < tuning::filter_rows_per_neighbor * shape.k) return false;
  if (device.backend != Backend::native) {
    return probes >= limits::sketch_queries_per_list * search.store.list_count;
  }
  return shape.has_sketch &&
         probes * static_cast<double>(usual * shape.dimensions) >= limits::flat_filter_values;
}

}  // namespace

TileShape whole_shape(const DeviceTraits& device, const FlatSearch& search) {
  const VectorSearch& all = search.of_all;
  const IvfLists& lists = search.store.lists;
  const bool is_native = device.backend == Backend::native;
  TileShape shape{.queries = all.queries.extent[0],
                  .rows = lists.size,
                  .rows_per_query = most_probed(lists, search.probes),
                  .dimensions = search.store.flat.dimensions,
                  .has_sketch = is_native && all.sketch.frame != nullptr};
  shape.k = static_cast<int32_t>(smaller(all.k, shape.rows_per_query));
  if (all.method == Method::gemm && is_native && !shape.has_sketch) {
    fail(device.call,
         "method gemm needs a sketch that only the native back end makes; add the vectors with it, "
         "or leave the method automatic");
  }
  shape.filters = all.method == Method::automatic ? filter_pays(device, search, shape)
                                                  : all.method == Method::gemm;
  return shape;
}

}  // namespace plesio::detail::ivf
