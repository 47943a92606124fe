// On a GPU, a scan of each query's first rows gives it a threshold. A thread then takes one row of
// a list and a few of its queries, and marks the pairs that pass. A second scan measures those.
#pragma once

#include <optional>

#include "vectors/ivf_flat/portable/list_heaps.hpp"

namespace plesio::detail::ivf {

template <class Value>
struct MarkSurvivors {
  static constexpr TileSize size{.probes = 16, .rows = 256};
  static constexpr int run = 8;

  PLESIO_INLINE void operator()(int64_t /*which*/, const ListTile& tile, int32_t position) const {
    const ProbedRows& probed = pairs.probed;
    const int32_t row = probed.directory[tile.first_entry + position];
    const auto item_of = [&](int i) {
      return grouped.items[smaller(tile.places.begin + i, tile.places.end - 1)];
    };

    const Run* queries[size.probes];
    PLESIO_UNROLL
    for (int i = 0; i < size.probes; ++i) {
      queries[i] = reinterpret_cast<const Run*>(&sketches.at(probed.slot_of(item_of(i)), 0));
    }
    float sums[size.probes] = {};
    const float length = multiply(row, queries, sums);
    const float bias = sketcher.biases_of(length, pairs.squared_norm_of(row)).upper;
    PLESIO_UNROLL
    for (int i = 0; i < size.probes; ++i) {
      if (i >= tile.places.size()) break;
      const int64_t slot = probed.slot_of(item_of(i));
      // A wild row's sum may be NaN.
      if (sums[i] + bias <= thresholds[slot]) continue;
      const int64_t number = probed.starts[item_of(i)] + position;
      PortableAtomics::bit_or(marks + slot * words + number / 32, 1U << number % 32);
    }
  }

  struct alignas(16) Run {
    float values[run];
  };

  /// Returns the row's squared length in the frame.
  PLESIO_INLINE float multiply(int32_t row, const Run* const (&queries)[size.probes],
                               float (&sums)[size.probes]) const {
    const auto placed = sketcher.placed(pairs.rows[row], pairs.squared_norm_of(row));
    float length = 0;
    for (int first = 0; first < pairs.dimensions; first += run) {
      float own[run];
      PLESIO_UNROLL
      for (int c = 0; c < run; ++c) {
        own[c] = first + c < pairs.dimensions ? placed(first + c) : 0;
        length += own[c] * own[c];
      }
      PLESIO_UNROLL
      for (int i = 0; i < size.probes; ++i) {
        const Run query = queries[i][first / run];
        PLESIO_UNROLL
        for (int c = 0; c < run; ++c) sums[i] += own[c] * query.values[c];
      }
    }
    return length;
  }

  Pairs<Value> pairs;
  GroupedProbes grouped;
  Sketcher<float, float> sketcher;
  Sketches<float> sketches;
  const float* thresholds;
  uint32_t* marks;  // [slot][words]
  int64_t words;
};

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
  using Mark = MarkSurvivors<Value>;

 public:
  static int sketch_width(int dimensions) {
    return static_cast<int>(divide_up(dimensions, Mark::run)) * Mark::run;
  }

  GpuListMatcher(Carver& carver, const DeviceTraits& device, const FlatSearch& search,
                 const TileShape& shape)
      : ListHeaps<Space, Value>(carver, search, shape,
                                divide_up(int64_t{4} * device.processors, shape.queries)),
        // A scan is slow, so this sample is smaller than the native one.
        seed_rows_(larger(seed_rows(search.store.lists, search.probes, shape.k) / 4,
                          seed_rows(search.store.lists, 1, shape.k))),
        words_(divide_up(shape.rows_per_query, 32)) {
    if (!shape.filters) return;
    grouper_.emplace(carver, search.store.lists, shape.queries * search.probes,
                     TileSize(Mark::size));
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
      const GroupedProbes grouped = grouper_->group(device, pairs.probed, count);
      grouper_->for_each_vector(
          device, "plesio::mark_survivors", grouped.all,
          Mark{pairs, grouped, this->fitted(), queries.sketches, thresholds_, marks_, words_});
      scan({seed_rows_, largest<int32_t>}, Products{.stride = words_, .marks = marks_});
    } else {
      select_in_teams(device, pairs, this->parts(), {});
    }
    this->finish(device, pairs);
  }

 private:
  int32_t seed_rows_;
  int64_t words_;
  std::optional<ProbeGrouper> grouper_;
  float* thresholds_ = nullptr;
  uint32_t* marks_ = nullptr;
};

}  // namespace plesio::detail::ivf
