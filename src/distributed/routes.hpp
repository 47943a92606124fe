// Makes a copy of each row for each rank that it must visit, and orders the copies for sending.
#pragma once

#include "distributed/steps.hpp"
#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"
#include "select/heap.hpp"

namespace plesio::detail::mpi {

/// Every `stride`-th row. Unlike consecutive rows, these spread a domain's surface evenly.
struct Wave {
  PLESIO_INLINE int32_t row(int64_t item) const {
    return static_cast<int32_t>(first + item * stride);
  }

  int32_t items(int32_t rows) const {
    return static_cast<int32_t>(divide_up(rows - first, stride));
  }

  int64_t first = 0;
  int64_t stride = 1;
};

/// Copies are numbered item by item, and an item's by rank. Messages hold them in another order,
/// rank by rank; a copy's place in that is its slot.
struct Routes {
  /// Calls `visit(rank, slot)` for each copy of an item.
  template <class Visit>
  PLESIO_INLINE void each_copy(int64_t item, const Visit& visit) const {
    if (copies == 0) return;
    for (int64_t copy = starts[item]; copy < starts[item + 1]; ++copy)
      visit(ranks[copy], slots[copy]);
  }

  Wave wave;
  int32_t items = 0;
  int32_t copies = 0;
  int64_t* starts = nullptr;  // By item.
  int32_t* ranks = nullptr;   // By copy.
  int32_t* slots = nullptr;   // By copy.
  int32_t* rows = nullptr;    // By slot.
};

struct Departures {
  int64_t copies;
  int32_t rows;
  int32_t deferred;
};

struct Routing {
  Routes routes;
  Shares shares;  // Of the slots.
  Departures departures = {};
};

template <class Router>
struct CountCopies {
  using Value = Departures;

  PLESIO_INLINE static Value identity() { return {}; }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) {
    return {a.copies + b.copies, a.rows + b.rows, a.deferred + b.deferred};
  }

  PLESIO_INLINE Value operator()(int64_t item) const {
    int32_t copies = 0;
    const bool is_deferred = router(routes.wave.row(item), [&](int32_t) { ++copies; });
    routes.starts[item] = copies;
    return {copies, copies != 0 ? 1 : 0, is_deferred ? 1 : 0};
  }

  Router router;
  Routes routes;
};

template <class Router>
struct ListCopies {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t start = routes.starts[item];
    if (start == routes.starts[item + 1]) return;
    int32_t* const ranks = routes.ranks + start;
    uint32_t count = 0;
    router(routes.wave.row(item), [&](int32_t rank) { ranks[count++] = rank; });
    make_heap(ranks, count);
    sort_heap(ranks, count);
    for (uint32_t j = 0; j < count; ++j) {
      keys[start + j] = Address{ranks[j], static_cast<int32_t>(item)}.key();
    }
  }

  Router router;
  Routes routes;
  uint64_t* keys;
};

struct PlaceCopies {
  PLESIO_INLINE void operator()(int64_t slot) const {
    const Address address = Address::of(sorted[slot]);
    const int64_t copy =
        partition_point(routes.starts[address.number], routes.starts[address.number + 1],
                        [&](int64_t other) { return routes.ranks[other] < address.rank; });
    routes.slots[copy] = static_cast<int32_t>(slot);
    routes.rows[slot] = routes.wave.row(address.number);
  }

  Routes routes;
  const uint64_t* sorted;
};

/// The routes are carved from `kept`. Above `most_copies`, only the departures are counted. It
/// waits.
template <class Device, class Router>
Routing plan_routes(const Device& device, Scratch& kept, Scratch& passing, const Router& router,
                    Wave wave, int ranks, int64_t most_copies = largest<int64_t>) {
  Routing routing{.routes = {wave, wave.items(router.queries.rows)}};
  Routes& routes = routing.routes;
  if constexpr (requires { router.rank_tree; }) {
    if (!router.rank_tree.has_others()) return routing;
  }
  routes.starts = carve_array<int64_t>(kept, routes.items + int64_t{1});
  routing.departures = total_of(device, passing, "plesio::count_copies", routes.items,
                                CountCopies<Router>{router, routes});
  const int64_t copies = routing.departures.copies;
  if (copies == 0 || copies > most_copies) return routing;
  if (copies > max_rows) {
    fail(device.traits().call, routing.departures.rows, " rows reach other ranks ", copies,
         " times; at most ", max_rows, " are allowed, so give fewer or keep the domains apart");
  }

  routes.copies = static_cast<int32_t>(copies);
  kept.carve([&](Carver& carver) {
    routes.ranks = carver.take<int32_t>(copies);
    routes.slots = carver.take<int32_t>(copies);
    routes.rows = carver.take<int32_t>(copies);
  });
  auto* keys = carve_array<uint64_t>(passing, 2 * copies);
  counts_to_offsets(device, passing, routes.starts, routes.items);
  device.for_each("plesio::list_copies", routes.items, ListCopies<Router>{router, routes, keys});
  const uint64_t* sorted =
      device.sort(keys, keys + copies, routes.copies, 32, 32 + bit_width(ranks - 1),
                  carve_spare(device, passing, copies));
  device.for_each("plesio::place_copies", copies, PlaceCopies{routes, sorted});
  routing.shares = shares_of(device, passing, sorted, routes.copies, ranks);
  return routing;
}

}  // namespace plesio::detail::mpi
