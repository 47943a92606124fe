// The portable search: a GEMM fills a tile of products, and a pass over it measures the pairs that
// can still beat their query's k-th best.
#include "vectors/search.hpp"
#include "vectors/portable/blas.hpp"
#include "vectors/portable/select.hpp"
#include "vectors/portable/support.hpp"
#include "vectors/search_steps.hpp"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {

template <class Space, class Value>
class Matcher<PortableDevice<Space>, Value> {
  using Portable = PortableDevice<Space>;
  using Scalar = Widened<Value>;

  static constexpr bool is_host = Portable::is_host;

 public:
  using Low = float;

  static constexpr bool tiles_by_cloud = true;

  static TileShape limit(TileShape shape) {
    using namespace tuning;
    if (shape.filters) {
      shape.queries = smaller(shape.queries, is_host ? host_tile_queries : device_tile_queries);
      shape.rows = smaller(shape.rows, is_host ? host_tile_rows : device_tile_rows);
    }
    return shape;
  }

  static int sketch_width(int dimensions) { return dimensions; }

  /// Transposed, so that a GEMM's lanes run across rows.
  static RowSketches<float> carve_rows(Carver& carver, const TileShape& shape) {
    const int64_t stride = stride_for(shape);
    return {{carver.take<float>(stride * shape.dimensions), 1, stride, shape.dimensions},
            carver.take<float>(shape.rows)};
  }

  Matcher(Carver& carver, const DeviceTraits& device, const TileShape& shape, bool /*restricts*/)
      : stride_(stride_for(shape)),
        products_(carver.take<float>(shape.filters ? shape.queries * stride_ : 0)) {
    // Enough parts to occupy the device, each with far more rows than its heap has entries.
    const int64_t wanted = divide_up(device.processors * (is_host ? 1 : 4), shape.queries);
    const int64_t rows = smaller(shape.rows, shape.rows_per_query);
    parts_.count = clamp<int64_t>(rows / (int64_t{16} * shape.k + 256), 1, wanted);
    parts_.heaps = carver.take<Entry<Scalar>>(shape.queries * (parts_.count - 1) * shape.k);
  }

  void start(const Portable& device, const Pairs<Value>& pairs) const {
    device.for_each("plesio::clear_heaps", pairs.queries.span.size() * (parts_.count - 1) * pairs.k,
                    ClearHeaps<Scalar>{parts_.heaps});
  }

  void scan(const Portable& device, const Pairs<Value>& pairs) const { select(device, pairs, {}); }

  void filter(const Portable& device, const Pairs<Value>& pairs, const Filter<float>& with) const {
    multiply(device, {.a = with.queries.values,
                      .b = with.rows.values,
                      .c = products_,
                      .rows = pairs.queries.span.size(),
                      .columns = pairs.rows.span.size(),
                      .depth = pairs.dimensions,
                      .stride = stride_});
    select(device, pairs, {products_, stride_, with.rows.upper, with.bounds});
  }

  void finish(const Portable& device, const Pairs<Value>& pairs) const {
    if (pairs.collects()) return;
    device.for_each("plesio::join_heaps", pairs.queries.span.size(),
                    JoinHeaps<Scalar>{pairs.best, parts_, pairs.k});
  }

 private:
  /// An odd number of blocks, which spreads a column over the cache's sets.
  static int64_t stride_for(const TileShape& shape) {
    return (divide_up(shape.rows, product_block_columns) | 1) * product_block_columns;
  }

  void select(const Portable& device, const Pairs<Value>& pairs, const Products& products) const {
    const int64_t tasks = pairs.queries.span.size() * parts_.count;
    if constexpr (is_host) {
      device.for_each("plesio::select", tasks, SelectOnHost<Value>{pairs, parts_, products});
    } else {
      using Kernel = SelectInTeams<Value, typename Portable::Team>;
      typename Portable::Teams teams(device.exec(), static_cast<int>(tasks), Kernel::shortest_run);
      teams.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes));
      device.launch("plesio::select", teams, Kernel{pairs, parts_, products});
    }
  }

  int64_t stride_;
  float* products_;
  Parts<Scalar> parts_;
};

#define PLESIO_INSTANTIATE(Space)                                                \
  template Method search_vectors(const PortableDevice<Space>&, Scratch&, size_t, \
                                 const VectorSearch&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::vectors
