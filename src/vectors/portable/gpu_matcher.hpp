// On a GPU, a GEMM fills a tile of products, and a pass over it measures the pairs that pass.
#pragma once

#include "vectors/portable/blas.hpp"
#include "vectors/portable/heaps_of_parts.hpp"
#include "vectors/portable/team_select.hpp"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {

template <class Space, class Value>
class GpuMatcher : public HeapsOfParts<Space, Value> {
  using Portable = PortableDevice<Space>;

 public:
  static TileShape limit(TileShape shape) {
    if (shape.filters) {
      shape.queries = smaller(shape.queries, tuning::device_tile_queries);
      shape.rows = smaller(shape.rows, tuning::device_tile_rows);
    }
    return shape;
  }

  /// Transposed, so that a GEMM's lanes run across rows.
  static RowSketches<float> carve_rows(Carver& carver, const TileShape& shape) {
    const int64_t stride = stride_for(shape);
    return {{carver.take<float>(stride * shape.dimensions), 1, stride, shape.dimensions},
            carver.take<float>(shape.rows)};
  }

  GpuMatcher(Carver& carver, const DeviceTraits& device, const TileShape& shape, bool /*restricts*/)
      : HeapsOfParts<Space, Value>(carver, shape, parts_for(device, shape)),
        stride_(stride_for(shape)),
        products_(carver.take<float>(shape.filters ? shape.queries * stride_ : 0)) {}

  void scan(const Portable& device, const Pairs<Value>& pairs) const {
    select_in_teams(device, pairs, this->parts(), {});
  }

  void filter(const Portable& device, const Pairs<Value>& pairs, const Filter<float>& with) const {
    multiply(device, MatrixProduct{.a = with.queries.values,
                                   .b = with.rows.values,
                                   .c = products_,
                                   .rows = pairs.queries.span.size(),
                                   .columns = pairs.rows.span.size(),
                                   .depth = pairs.dimensions,
                                   .stride = stride_});
    select_in_teams(device, pairs, this->parts(),
                    {products_, stride_, with.rows.upper, with.bounds});
  }

 private:
  static int64_t parts_for(const DeviceTraits& device, const TileShape& shape) {
    return smaller(divide_up(int64_t{4} * device.processors, shape.queries),
                   GpuMatcher::most_parts(smaller(shape.rows, shape.rows_per_query), shape.k));
  }

  /// An odd number of blocks, which spreads a column over the cache's sets.
  static int64_t stride_for(const TileShape& shape) {
    return (divide_up(shape.rows, product_block_columns) | 1) * product_block_columns;
  }

  int64_t stride_;
  float* products_;
};

}  // namespace plesio::detail::vectors
