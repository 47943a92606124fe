// Turns the lists of each query into the queries of each list, for any device. A filter then reads
// a list once for all its queries.
#pragma once

#include "vectors/ivf/ivf.hpp"
#include "vectors/ivf/lists.hpp"
#include "vectors/lanes.hpp"
#include "vectors/probed_rows.hpp"

namespace plesio::detail::ivf {

struct NumberRows {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t slot) const {
    const int64_t first = slot * per_query;
    lanes.offsets(
        per_query, [&](int64_t p) { return probes[first + p].size; }, starts + first);
  }

  const Probe* probes;
  int32_t per_query;
  int32_t* starts;
};

/// `starts` is room for a number for each probe.
template <class AnyDevice>
ProbedRows number_rows(const AnyDevice& device, const IvfLists& lists, const Probe* probes,
                       int64_t queries, int32_t per_query, int32_t* starts) {
  for_each_row(device, "plesio::number_rows", queries, NumberRows{probes, per_query, starts});
  return {probes, starts, per_query, lists.directory};
}

/// Some vectors of one list, and some of its probes.
struct ListTile {
  int32_t list;
  int32_t first_entry;
  RowRange positions;  // In the list.
  RowRange places;     // Among the grouped items.
};

/// In no order.
struct ListTiles {
  ListTile* tiles;
  int32_t* count;
  int32_t* taken;  // Zero at first, for those who share the tiles out.
};

struct TileSize {
  int32_t probes;
  int32_t rows;
};

/// A seed is one of a query's first probes, from which it learns a threshold. They lead each list.
struct GroupedProbes {
  PLESIO_INLINE int32_t group_of(int64_t item) const {
    return 2 * probed.probes[item].list + (probed.starts[item] < seed_rows ? 0 : 1);
  }

  ProbedRows probed;
  int32_t seed_rows;
  int32_t* items;
  ListTiles seeds;
  ListTiles all;
};

template <class Atomics>
struct CountProbes {
  PLESIO_INLINE void operator()(int64_t item) const {
    if (grouped.probed.probes[item].size == 0) return;
    ranks[item] = Atomics::add(counts + grouped.group_of(item), 1);
  }

  GroupedProbes grouped;
  int32_t* counts;
  int32_t* ranks;
};

/// Long or popular lists become many tiles, and lists that nobody probes none. It replaces the
/// counts of a list's two groups by their first places.
template <class Atomics>
struct CutTiles {
  PLESIO_INLINE void operator()(int64_t list) const {
    const int32_t seeds = counts[2 * list];
    const int32_t all = seeds + counts[2 * list + 1];
    if (all == 0) return;
    const int32_t first = counts[2 * list] = Atomics::add(placed, all);
    counts[2 * list + 1] = first + seeds;
    cut(static_cast<int32_t>(list), {first, first + seeds}, grouped.seeds);
    cut(static_cast<int32_t>(list), {first, first + all}, grouped.all);
  }

  /// Tiles with the same vectors are adjacent, to share them in a cache.
  PLESIO_INLINE void cut(int32_t list, RowRange places, const ListTiles& to) const {
    if (places.empty()) return;
    const IvfList own = lists[list];
    const int64_t count = divide_up(own.size, size.rows) * divide_up(places.size(), size.probes);
    ListTile* tile = to.tiles + Atomics::add(to.count, static_cast<int32_t>(count));
    for (int64_t row = 0; row < own.size; row += size.rows) {
      for (int64_t done = 0; done < places.size(); done += size.probes) {
        *tile++ = ListTile{list, own.first_entry, RowRange{0, own.size}.slice(row, size.rows),
                           places.slice(done, size.probes)};
      }
    }
  }

  GroupedProbes grouped;
  const IvfList* lists;
  TileSize size;
  int32_t* counts;
  int32_t* placed;
};

struct PlaceProbes {
  PLESIO_INLINE void operator()(int64_t item) const {
    if (grouped.probed.probes[item].size == 0) return;
    grouped.items[firsts[grouped.group_of(item)] + ranks[item]] = static_cast<int32_t>(item);
  }

  GroupedProbes grouped;
  const int32_t* firsts;
  const int32_t* ranks;
};

/// Calls `step(which, tile, position)` for each vector of each tile. Only the device knows how many
/// tiles there are, so a thread takes one position of every `stride`-th.
template <class Step>
struct OverTiles {
  PLESIO_INLINE void operator()(int64_t item) const {
    for (int64_t which = item / rows; which < *from.count; which += stride) {
      const ListTile tile = from.tiles[which];
      const int64_t position = tile.positions.begin + item % rows;
      if (position < tile.positions.end) step(which, tile, static_cast<int32_t>(position));
    }
  }

  Step step;
  ListTiles from;
  int32_t rows;
  int64_t stride;
};

/// A counting sort. The order within a list varies from run to run, and changes no answer.
class ProbeGrouper {
 public:
  /// For up to `items` probes. Those that start before a query's vector `seed_rows` are seeds.
  ProbeGrouper(Carver& carver, const IvfLists& lists, int64_t items, TileSize size,
               int32_t seed_rows = 0)
      : lists_(lists),
        size_(size),
        most_tiles_(tiles_at_most(lists, items, size)),
        counters_(carver.take<int32_t>(counter_count())),
        ranks_(carver.take<int32_t>(items)),
        grouped_{.seed_rows = seed_rows,
                 .items = carver.take<int32_t>(items),
                 .seeds = {carver.take<ListTile>(seed_rows > 0 ? most_tiles_ : 0)},
                 .all = {carver.take<ListTile>(most_tiles_)}} {}

  int64_t most_tiles() const { return most_tiles_; }

  /// See OverTiles.
  template <class AnyDevice, class Step>
  void for_each_vector(const AnyDevice& device, const char* label, const ListTiles& tiles,
                       const Step& step) const {
    const int64_t stride = smaller<int64_t>(most_tiles_, (1 << 22) / size_.rows);
    device.for_each(label, stride * size_.rows, OverTiles<Step>{step, tiles, size_.rows, stride});
  }

  template <class AnyDevice>
  GroupedProbes group(const AnyDevice& device, const ProbedRows& probed, int64_t queries) const {
    using Atomics = typename AnyDevice::Atomics;
    const int64_t items = queries * probed.per_query;
    int32_t* counts = counters_ + totals;
    GroupedProbes grouped = grouped_;
    grouped.probed = probed;
    grouped.seeds = {grouped.seeds.tiles, counters_ + 1, counters_ + 2};
    grouped.all = {grouped.all.tiles, counters_ + 3, counters_ + 4};
    device.clear(counters_, counter_count() * sizeof(int32_t));
    device.for_each("plesio::count_probes", items, CountProbes<Atomics>{grouped, counts, ranks_});
    device.for_each("plesio::cut_tiles", std::ssize(lists_.lists),
                    CutTiles<Atomics>{grouped, lists_.device_lists, size_, counts, counters_});
    device.for_each("plesio::place_probes", items, PlaceProbes{grouped, counts, ranks_});
    return grouped;
  }

 private:
  /// The places given out, and two counters for each set of tiles.
  static constexpr int totals = 5;

  int64_t counter_count() const { return totals + 2 * std::ssize(lists_.lists); }

  /// Each list has at most one column of tiles that lack probes.
  static int64_t tiles_at_most(const IvfLists& lists, int64_t items, TileSize size) {
    const int64_t column = divide_up(lists.longest_list, size.rows);
    return smaller(items * column,
                   items / size.probes * column + lists.size / size.rows + std::ssize(lists.lists));
  }

  const IvfLists& lists_;
  TileSize size_;
  int64_t most_tiles_;
  int32_t* counters_;
  int32_t* ranks_;
  GroupedProbes grouped_;
};

}  // namespace plesio::detail::ivf
