#include "vectors/search.hpp"

#include "runtime/errors.hpp"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {
namespace {

bool filter_pays(const DeviceTraits& device, const VectorSearch& search, const TileShape& shape) {
  using namespace tuning;
  const int64_t fewest_queries = device.backend == Backend::portable ? filter_queries_portable
                                 : shape.has_sketch                  ? 1
                                                                     : filter_queries_native;
  const double values = static_cast<double>(shape.queries) *
                        static_cast<double>(shape.rows_per_query) * shape.dimensions;
  return shape.queries / search.clouds >= fewest_queries && values >= filter_values &&
         shape.rows_per_query >= filter_rows_per_neighbor * shape.k;
}

RowRange range_of(int64_t begin, int64_t end) {
  return {static_cast<int32_t>(begin), static_cast<int32_t>(end)};
}

}  // namespace

TileShape whole_shape(const DeviceTraits& device, const VectorSearch& search) {
  const Matrix rows(search.rows);
  TileShape shape{
      .queries = Matrix(search.queries).rows,
      .rows = rows.rows,
      .rows_per_query =
          search.largest_cloud > 0 ? smaller(search.largest_cloud, rows.rows) : rows.rows_per_cloud,
      .dimensions = static_cast<int>(rows.columns),
      .k = static_cast<int32_t>(smaller(search.k, rows.rows_per_cloud)),
      .has_sketch = search.sketch.rows.values != nullptr && device.backend == Backend::native};
  const bool can_filter = shape.rows > 0 && shape.dimensions <= most_sketched_dimensions;
  shape.filters =
      can_filter && (search.method == Method::automatic ? filter_pays(device, search, shape)
                                                        : search.method == Method::gemm);
  return shape;
}

TileShape fit_shape(const DeviceTraits& device, TileShape shape, size_t budget,
                    const std::function<size_t(const TileShape&)>& bytes) {
  constexpr int64_t fewest_rows = 32;
  while (bytes(shape) > budget) {
    TileShape fewer_queries = shape;
    TileShape fewer_rows = shape;
    fewer_queries.queries = divide_up(shape.queries, 2);
    if (shape.rows > fewest_rows) fewer_rows.rows = divide_up(shape.rows, 2);
    if (shape.queries <= 1 && shape.rows <= fewest_rows) {
      const std::string least =
          shape.k == 0 ? "one vector" : "one query with k = " + std::to_string(shape.k);
      fail(device.call, least, " in ", shape.dimensions, " dimensions needs ", bytes(shape),
           " bytes, but the workspace's cap leaves ", budget, "; raise it with Workspace::set_cap");
    }
    const bool cut_rows = shape.rows > fewest_rows &&
                          (shape.queries <= 1 || bytes(fewer_rows) < bytes(fewer_queries));
    shape = cut_rows ? fewer_rows : fewer_queries;
  }
  return shape;
}

QueryTile tile_at(const DeviceTraits& device, const VectorSearch& search, int32_t first,
                  int64_t most, bool one_cloud) {
  const Matrix rows(search.rows);
  const Matrix queries(search.queries);
  QueryTile tile{.queries = range_of(0, queries.rows).slice(first, most),
                 .rows = range_of(0, rows.rows),
                 .clouds = {0, search.clouds}};
  if (search.segments == nullptr) return tile;

  if (device.is_host && one_cloud) {
    const int32_t cloud = partition_point(
        0, search.clouds, [&](int32_t c) { return search.segments[c].queries.end <= first; });
    if (cloud == search.clouds) return {tile.queries, {}, {}};
    const Segment& segment = search.segments[cloud];
    tile.queries.end = smaller(tile.queries.end, segment.queries.end);
    return {tile.queries, segment.rows, {cloud, cloud + 1}};
  }
  if (search.queries.rank == 3) {
    const int64_t cloud = first / queries.rows_per_cloud;
    if (one_cloud)
      tile.queries = tile.queries.within(range_of(0, (cloud + 1) * queries.rows_per_cloud));
    tile.clouds = range_of(cloud, divide_up(tile.queries.end, queries.rows_per_cloud));
    if (search.rows.rank == 3) {
      tile.rows = range_of(cloud * rows.rows_per_cloud, tile.clouds.end * rows.rows_per_cloud);
    }
  }
  return tile;
}

}  // namespace plesio::detail::vectors
