// The steps of a vector search, for any device. Each back end specializes Matcher.
#pragma once

#include "vectors/frame.hpp"
#include "vectors/prepared_queries.hpp"

namespace plesio::detail::vectors {

/// Runs each tile of queries past the tiles of rows, keeping its best so far.
template <class AnyDevice, class Value>
class TiledSearch {
  using Scalar = Widened<Value>;
  using Kernels = Matcher<AnyDevice, Value>;
  using Low = typename Kernels::Low;

 public:
  static Method run(const AnyDevice& device, Scratch& scratch, size_t budget,
                    const VectorSearch& search) {
    const DeviceTraits& traits = device.traits();
    TileShape shape = Kernels::limit(whole_shape(traits, search));
    if (shape.queries > 0) {
      shape.queries = smaller(shape.queries, Pager<Scalar>::page_rows(traits, search.queries));
      shape = fit_shape(traits, shape, budget, [&](const TileShape& tried) {
        return measure([&](Carver& carver) { return TiledSearch(carver, device, search, tried); });
      });
      scratch.carve([&](Carver& carver) { return TiledSearch(carver, device, search, shape); })
          .search_all();
    }
    return shape.filters ? Method::gemm : Method::brute_force;
  }

 private:
  TiledSearch(Carver& carver, const AnyDevice& device, const VectorSearch& search,
              const TileShape& shape)
      : device_(device),
        search_(search),
        shape_(shape),
        queries_(carver, device.traits(), search, shape, Kernels::sketch_width(shape.dimensions)),
        rows_(carver, device.traits(), search.rows, shape.rows),
        kernels_(carver, device.traits(), shape, search.allowed.given()) {
    if (!shape.filters || shape.has_sketch) return;
    row_sketches_ = Kernels::carve_rows(carver, shape);
    frame_ = carver.take<Scalar>((shape.dimensions + int64_t{1}) * search.clouds);
    spreads_ = carver.take<double>(frame_samples + int64_t{cloud_frame_samples} * search.clouds);
  }

  void search_all() {
    const Matrix rows(frame_ != nullptr ? rows_on_device() : search_.rows);
    if (frame_ != nullptr && search_.clouds == 1) {
      fit_frame(device_, FrameSample<Value>{rows, search_.squared_norms, frame_, spreads_});
    } else if (frame_ != nullptr) {
      fit_frame(device_,
                FrameSample<Value, cloud_frame_samples>{rows, search_.squared_norms, frame_,
                                                        spreads_, search_.segments},
                search_.clouds);
    }
    const bool one_cloud = shape_.filters && Kernels::tiles_by_cloud;
    for (int32_t first = 0; first < Matrix(search_.queries).rows;) {
      const QueryTile tile = tile_at(device_.traits(), search_, first, shape_.queries, one_cloud);
      Pairs<Value> pairs = queries_.start(device_, tile, sketcher());
      if (shape_.k > 0 || pairs.collects()) match(tile, pairs);
      queries_.finish(device_, pairs);
      first = tile.queries.end;
    }
  }

  /// Of rows on the host, their first page.
  Array rows_on_device() {
    if (AnyDevice::is_host || search_.rows.device_accessible) return search_.rows;
    const Rows<Value> page = rows_.fetch(device_, {0, static_cast<int32_t>(shape_.rows)});
    return detail::array_of(const_cast<Value*>(page.data), {shape_.rows, shape_.dimensions},
                            page.stride);
  }

  Sketcher<Scalar, Low> sketcher() const {
    const Scalar* frame = frame_;
    if constexpr (std::is_same_v<Scalar, float>) {
      if (shape_.has_sketch) frame = search_.sketch.frame;
    }
    return {frame, shape_.dimensions, search_.metric};
  }

  void match(const QueryTile& tile, Pairs<Value>& pairs) {
    kernels_.start(device_, pairs);
    for (int64_t done = 0; done < tile.rows.size(); done += shape_.rows) {
      const RowSketches<Low> sketches = load_rows(tile.rows.slice(done, shape_.rows));
      pairs.rows = loaded_;
      if (shape_.filters) {
        kernels_.filter(device_, pairs,
                        {queries_.sketches, queries_.bounds, sketches, search_.segments,
                         tile.clouds, search_.exclude_self});
      } else {
        kernels_.scan(device_, pairs);
      }
    }
    kernels_.finish(device_, pairs);
  }

  /// Fetches and sketches `span`, unless the queries before have left it in place.
  RowSketches<Low> load_rows(RowRange span) {
    if (span.begin != loaded_.span.begin || span.end != loaded_.span.end) {
      loaded_ = rows_.fetch(device_, span);
      if (frame_ != nullptr) {
        for_each_row(device_, "plesio::sketch_rows", span.size(),
                     SketchRows<Value, Low>{sketcher(), loaded_, search_.squared_norms,
                                            row_sketches_, search_.segments, search_.clouds});
      }
    }
    if constexpr (std::is_same_v<Low, Half>) {
      if (shape_.has_sketch) return search_.sketch.rows.from(span.begin);
    }
    return row_sketches_;
  }

  const AnyDevice& device_;
  const VectorSearch& search_;
  TileShape shape_;
  PreparedQueries<Value, Low> queries_;
  Pager<Value> rows_;
  Rows<Value> loaded_;
  Kernels kernels_;

  // For the filter only. A kept sketch brings its own frame.
  RowSketches<Low> row_sketches_;
  Scalar* frame_ = nullptr;
  double* spreads_ = nullptr;
};

template <class AnyDevice>
Method search_vectors(const AnyDevice& device, Scratch& scratch, size_t budget,
                      const VectorSearch& search) {
  switch (search.rows.element) {
    case Element::float16:
      return TiledSearch<AnyDevice, Half>::run(device, scratch, budget, search);
    case Element::float32:
      return TiledSearch<AnyDevice, float>::run(device, scratch, budget, search);
    default: return TiledSearch<AnyDevice, double>::run(device, scratch, budget, search);
  }
}

}  // namespace plesio::detail::vectors
