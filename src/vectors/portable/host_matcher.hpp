// On a host, products are never stored. See vectors/simd/filter.hpp.
#pragma once

#include <algorithm>
#include <optional>

#include "vectors/portable/heaps_of_parts.hpp"
#include "vectors/simd/filter.hpp"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {

/// A task of its filter is a panel of queries and one part of the rows.
template <class Space, class Value>
class HostMatcher : public HeapsOfParts<Space, Value> {
  using Portable = PortableDevice<Space>;

 public:
  static TileShape limit(TileShape shape) {
    if (shape.filters) {
      shape.queries = smaller(shape.queries, tuning::host_tile_queries);
      shape.rows =
          smaller(shape.rows,
                  larger<int64_t>(tuning::host_tile_values / larger(shape.dimensions, 16), 512));
    }
    return shape;
  }

  static RowSketches<float> carve_rows(Carver& carver, const TileShape& shape) {
    return {
        {carver.take<float>(shape.rows * shape.dimensions), shape.dimensions, 1, shape.dimensions},
        carver.take<float>(shape.rows)};
  }

  HostMatcher(Carver& carver, const DeviceTraits& device, const TileShape& shape,
              bool /*restricts*/)
      : HostMatcher(carver, shape, Tasks(device.processors, shape)) {}

  void scan(const Portable& device, const Pairs<Value>& pairs) const {
    device.for_each_vectorized("plesio::scan_rows", pairs.queries.span.size() * this->parts().count,
                               ScanOnHost<Value>{pairs, this->parts()},
                               Load{.nanoseconds = values_of(pairs) / 8});
  }

  void filter(const Portable& device, const Pairs<Value>& pairs, const Filter<float>& with) const {
    const Region region("plesio::filter_rows");
    const auto piece = [&](int worker, int64_t first, int64_t end) {
      for (int64_t task = first; task < end; ++task)
        run(pairs, with, task, panels_ + worker * panel_size_);
    };
    device.loop()(divide_up(pairs.queries.span.size(), group_) * this->parts().count,
                  std::cref(piece),
                  Load{.nanoseconds = values_of(pairs) / 64, .most_workers = workers_});
  }

 private:
  /// More would balance better, but narrow panels multiply slowly, and each part's heaps must fill
  /// before they rule much out.
  struct Tasks {
    Tasks(int threads, const TileShape& shape) : group(shape.filters ? panel_queries : 1) {
      const int64_t wanted = 2 * threads - 1;
      const int64_t most = smaller(HostMatcher::most_parts(shape.rows_per_query, shape.k),
                                   divide_up(shape.rows + 1, 64));
      while (group > 16 && divide_up(shape.queries, group) * most < wanted) group /= 2;
      parts = smaller(divide_up(wanted, divide_up(shape.queries, group)), most);
      workers = smaller<int64_t>(threads, divide_up(shape.queries, group) * parts);
    }

    int64_t group;  // The queries of a task.
    int64_t parts;
    int64_t workers;
  };

  HostMatcher(Carver& carver, const TileShape& shape, const Tasks& tasks)
      : HeapsOfParts<Space, Value>(carver, shape, tasks.parts),
        group_(tasks.group),
        workers_(tasks.workers),
        panel_size_(panel_width(smaller(shape.queries, group_)) * shape.dimensions),
        panels_(carver.take<float>(shape.filters ? workers_ * panel_size_ : 0)) {}

  static double values_of(const Pairs<Value>& pairs) {
    return static_cast<double>(pairs.queries.span.size()) * pairs.rows.span.size() *
           (pairs.dimensions + 16.0);
  }

  void run(const Pairs<Value>& pairs, const Filter<float>& with, int64_t task, float* panel) const {
    const int64_t parts = this->parts().count;
    const int64_t first = task / parts * group_;
    const auto count =
        static_cast<int>(smaller<int64_t>(group_, pairs.queries.span.size() - first));
    const RowRange rows = pairs.rows.span.part(task % parts, parts);
    const Products products{.bounds = with.bounds};
    std::optional<Task<Value>> tasks[panel_queries];
    float thresholds[panel_queries];
    std::ranges::fill(thresholds, infinity<float>);
    for (int i = 0; i < count; ++i) {
      const Task<Value>& own =
          tasks[i].emplace(pairs, this->parts(), products, (first + i) * parts + task % parts);
      if (!own.rows.empty()) thresholds[i] = own.threshold();
    }
    const auto visit = [&](int i, int64_t row) {
      vectorized([&] { tasks[i]->offer(static_cast<int32_t>(rows.begin + row)); });
      return tasks[i]->threshold();
    };
    const int64_t skipped = rows.begin - pairs.rows.span.begin;
    filter_by_simd(PanelFilter{.queries = &with.queries.at(first, 0),
                               .query_count = count,
                               .rows = with.rows.values + skipped * pairs.dimensions,
                               .upper_biases = with.rows.upper + skipped,
                               .row_count = rows.size(),
                               .depth = pairs.dimensions,
                               .panel = panel,
                               .thresholds = thresholds,
                               .visit = std::cref(visit)});
  }

  int64_t group_;
  int64_t workers_;
  int64_t panel_size_;
  float* panels_;  // One for each worker.
};

}  // namespace plesio::detail::vectors
