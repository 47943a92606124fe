// On a host, a thread takes a list: it sketches the rows once, and multiplies them with panels of
// the list's queries. See vectors/simd/filter.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

#include "runtime/prefetch.hpp"
#include "vectors/ivf_flat/portable/list_heaps.hpp"
#include "vectors/simd/filter.hpp"

namespace plesio::detail::ivf {

/// Calls `visit(i, rows[i])`. A list's rows lie anywhere, so it asks for them some way ahead.
template <class Value, class Visit>
void for_each_listed(const Pairs<Value>& pairs, const int32_t* rows, int32_t count,
                     const Visit& visit) {
  constexpr int line = 64 / sizeof(Value);
  const int asked = smaller(pairs.dimensions, 16 * line);
  const int ahead = 2 + 32 * line / (asked + line);
  for (int32_t i = -ahead; i < count; ++i) {
    for (int c = 0; i + ahead < count && c < asked; c += line)
      prefetch(pairs.rows[rows[i + ahead]] + c);
    if (i >= 0) visit(i, rows[i]);
  }
}

template <class Value>
struct ScanListsOnHost {
  void operator()(int64_t which) const {
    const Products none{};
    const Task<Value> task(pairs, parts, none, which);
    const ProbedRows& probed = pairs.probed;
    const int64_t first = which / parts.count * probed.per_query;
    for (int64_t item = first; item < first + probed.per_query; ++item) {
      const RowRange numbers = probed.numbers_of(item);
      const RowRange own = task.rows.within(numbers);
      for_each_listed(
          pairs, probed.directory + probed.probes[item].first_entry + (own.begin - numbers.begin),
          own.size(), [&](int32_t /*i*/, int32_t row) { task.offer(row); });
    }
  }

  Pairs<Value> pairs;
  Parts<float> parts;
};

template <class Space, class Value>
class HostListMatcher : public ListHeaps<Space, Value> {
  using Portable = PortableDevice<Space>;
  using Queries = PreparedQueries<Value, float>;

 public:
  HostListMatcher(Carver& carver, const DeviceTraits& device, const FlatSearch& search,
                  const TileShape& shape)
      : ListHeaps<Space, Value>(
            carver, search, shape,
            shape.filters ? 1 : divide_up(2 * device.processors - 1, shape.queries)),
        values_per_query_(static_cast<double>(usual_list(search.store.lists)) * search.probes *
                          (shape.dimensions + 16)),
        // Their sketches stay in the second cache.
        tile_rows_(
            smaller(larger((1 << 17) / shape.dimensions, 192), search.store.lists.longest_list)),
        room_(int64_t{shape.dimensions} * (2 * panel_queries + tile_rows_) + tile_rows_) {
    if (!shape.filters) return;
    grouper_.emplace(carver, search.store.lists, shape.queries * search.probes,
                     TileSize{16 * panel_queries, tile_rows_});
    workers_ = smaller<int64_t>(device.processors, grouper_->most_tiles());
    floats_ = carver.take<float>(workers_ * room_);
  }

  void match(const Portable& device, const Pairs<Value>& pairs, const Queries& queries) const {
    const int64_t count = pairs.queries.span.size();
    const double values = values_per_query_ * static_cast<double>(count);
    this->start(device, pairs);
    if (grouper_) {
      const GroupedProbes grouped = grouper_->group(device, pairs.probed, count);
      const Region region("plesio::filter_lists");
      Locks locks;
      const auto piece = [&](int worker, int64_t first, int64_t end) {
        for (int64_t i = first; i < end; ++i) {
          filter({pairs, queries, grouped, locks}, grouped.all.tiles[i], floats_ + worker * room_);
        }
      };
      device.loop()(*grouped.all.count, std::cref(piece),
                    Load{.nanoseconds = values / 32, .most_workers = workers_});
    } else {
      device.for_each_vectorized("plesio::scan_lists", count * this->parts().count,
                                 ScanListsOnHost<Value>{pairs, this->parts()},
                                 Load{.nanoseconds = values / 4});
    }
    this->finish(device, pairs);
  }

 private:
  /// Other threads have a query's other lists, and share its heap.
  using Locks = std::array<std::mutex, 509>;

  struct Job {
    const Pairs<Value>& pairs;
    const Queries& queries;
    const GroupedProbes& grouped;
    Locks& locks;
  };

  void filter(const Job& job, const ListTile& tile, float* room) const {
    const Pairs<Value>& pairs = job.pairs;
    const int64_t depth = pairs.dimensions;
    float* const packed = room + panel_queries * depth;
    float* const sketches = packed + panel_queries * depth;
    float* const biases = sketches + tile_rows_ * depth;
    const int32_t* rows = pairs.probed.directory + tile.first_entry + tile.positions.begin;
    vectorized([&] {
      const RowSketches<float> out{{sketches, depth, 1, pairs.dimensions}, biases};
      const Sketcher<float, float> sketcher = this->fitted();
      for_each_listed(pairs, rows, tile.positions.size(), [&](int32_t i, int32_t row) {
        sketcher.sketch_row(OneLane{}, pairs.rows[row], pairs.squared_norm_of(row), out, i);
      });
    });

    const Products products{.bounds = job.queries.bounds};
    for (int32_t first = tile.places.begin; first < tile.places.end; first += panel_queries) {
      const int count = smaller(+panel_queries, tile.places.end - first);
      const auto slot_of = [&](int i) {
        return pairs.probed.slot_of(job.grouped.items[first + i]);
      };
      std::optional<Task<Value>> tasks[panel_queries];
      float thresholds[panel_queries];
      std::ranges::fill(thresholds, infinity<float>);
      for (int i = 0; i < count; ++i) {
        std::copy_n(&job.queries.sketches.at(slot_of(i), 0), depth, packed + i * depth);
        const std::lock_guard lock(job.locks[slot_of(i) % job.locks.size()]);
        thresholds[i] = tasks[i].emplace(pairs, this->parts(), products, slot_of(i)).threshold();
      }
      const auto visit = [&](int i, int64_t row) {
        const std::lock_guard lock(job.locks[slot_of(i) % job.locks.size()]);
        vectorized([&] { tasks[i]->offer(rows[row]); });
        return tasks[i]->threshold();
      };
      filter_by_simd(PanelFilter{.queries = packed,
                                 .query_count = count,
                                 .rows = sketches,
                                 .upper_biases = biases,
                                 .row_count = tile.positions.size(),
                                 .depth = depth,
                                 .panel = room,
                                 .thresholds = thresholds,
                                 .visit = std::cref(visit)});
    }
  }

  double values_per_query_;
  int32_t tile_rows_;
  int64_t room_;  // The floats of each worker.
  int64_t workers_ = 0;
  std::optional<ProbeGrouper> grouper_;
  float* floats_ = nullptr;
};

}  // namespace plesio::detail::ivf
