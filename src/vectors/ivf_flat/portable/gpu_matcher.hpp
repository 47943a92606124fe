// On a GPU, a scan of each query's first rows gives it a threshold. A filter then marks the pairs
// that pass, and a second scan measures those.
#pragma once

#include <optional>

#include "vectors/ivf_flat/portable/list_heaps.hpp"
#include "vectors/ivf_flat/portable/mark_survivors.hpp"
#include "vectors/portable/team_select.hpp"

namespace plesio::detail::ivf {

template <class Value>
struct ReadThresholds {
  PLESIO_INLINE void operator()(int64_t slot) const {
    const Products products{.bounds = bounds};
    thresholds[slot] = Task<Value>(pairs, parts, products, slot * parts.count).threshold();
  }

  Pairs<Value> pairs;
  Parts<float> parts;
  const QueryBound* bounds;
  float* thresholds;
};

template <class Space, class Value>
class GpuListMatcher : public ListHeaps<Space, Value> {
  using Portable = PortableDevice<Space>;
  using Mark = MarkSurvivors<Value, typename Portable::Team>;

 public:
  static int sketch_width(int dimensions) { return dimensions; }

  GpuListMatcher(Carver& carver, const DeviceTraits& device, const FlatSearch& search,
                 const TileShape& shape)
      : ListHeaps<Space, Value>(carver, search, shape,
                                divide_up(int64_t{4} * device.processors, shape.queries)),
        // A scan is slow, so this sample is smaller than the native one.
        seed_rows_(larger(seed_rows(search.store.lists, search.probes, shape.k) / 8,
                          seed_rows(search.store.lists, 1, shape.k))),
        words_(divide_up(shape.rows_per_query, 32)) {
    if (!shape.filters) return;
    grouper_.emplace(carver, search.store.lists, shape.queries * search.probes,
                     TileSize{Mark::queries, Mark::rows});
    thresholds_ = carver.take<float>(shape.queries);
    marks_ = carver.take<uint32_t>(shape.queries * words_);
  }

  void match(const Portable& device, const Pairs<Value>& pairs,
             const PreparedQueries<Value, float>& queries) const {
    const int64_t count = pairs.queries.span.size();
    const auto scan = [&](RowRange window, const Products& products) {
      device.for_each("plesio::open_window", count,
                      OpenWindow{pairs.probed, queries.queries, window});
      select_in_teams(device, pairs, this->parts(), products);
    };
    this->start(device, pairs);
    if (grouper_) {
      scan({0, seed_rows_}, {});
      device.for_each("plesio::read_thresholds", count,
                      ReadThresholds<Value>{pairs, this->parts(), queries.bounds, thresholds_});
      device.clear(marks_, count * words_ * sizeof(uint32_t));
      mark(device, {pairs, grouper_->group(device, pairs.probed, count), this->fitted(),
                    queries.sketches, thresholds_, marks_, words_});
      scan({seed_rows_, largest<int32_t>}, Products{.stride = words_, .marks = marks_});
    } else {
      select_in_teams(device, pairs, this->parts(), {});
    }
    this->finish(device, pairs);
  }

 private:
  void mark(const Portable& device, const Mark& kernel) const {
    const int64_t count = smaller<int64_t>(grouper_->most_tiles(), 1 << 14);
    typename Portable::Teams teams(device.exec(), static_cast<int>(count), Mark::threads);
    teams.set_scratch_size(0, Kokkos::PerTeam(Mark::scratch_bytes));
    Kokkos::parallel_for("plesio::mark_survivors", teams, kernel);
  }

  int32_t seed_rows_;
  int64_t words_;
  std::optional<ProbeGrouper> grouper_;
  float* thresholds_ = nullptr;
  uint32_t* marks_ = nullptr;
};

}  // namespace plesio::detail::ivf
