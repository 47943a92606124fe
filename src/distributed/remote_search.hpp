// Sends queries to other ranks, answers those that come, and brings the replies home.
#pragma once

#include <algorithm>

#include "api/points/checks.hpp"
#include "distributed/call.hpp"
#include "distributed/index_memory.hpp"
#include "distributed/inputs.hpp"
#include "distributed/lists.hpp"
#include "distributed/router.hpp"

namespace plesio::detail::mpi {

/// A query travels as its coordinates and its limit.
template <class Scalar>
struct PackQueries {
  PLESIO_INLINE void operator()(int64_t slot) const {
    const int32_t dimensions = router.queries.dimensions;
    const Coordinates<Scalar> query = router.queries[0][rows[slot]];
    Scalar* to = packed + slot * (dimensions + int64_t{1});
    for (int32_t c = 0; c < dimensions; ++c) to[c] = query[c];
    to[dimensions] = router.limit(rows[slot]);
  }

  Router<Scalar> router;
  const int32_t* rows;
  Scalar* packed;
};

/// Most visitors find few neighbors within their radius.
template <class Scalar>
struct DropPadding {
  PLESIO_INLINE void operator()(int64_t entry) const {
    const int64_t visitor = entry / k;
    const int64_t column = entry % k;
    if (column < lists.length(visitor)) lists.list(visitor).set(column, padded[entry]);
  }

  Entries<Scalar> padded;
  int64_t k;
  EntryLists<Scalar> lists;
};

template <class ExecutionSpace, class Scalar>
class RemoteSearch {
 public:
  using Memory = typename ExecutionSpace::memory_space;

  /// `request` is what this rank's own queries ask of its own points.
  RemoteSearch(Call<ExecutionSpace>& call, const IndexState<Scalar, Memory>& state,
               const PointRequest& request)
      : device_(call.device),
        ranks_(call.ranks),
        exchange_(call.exchange),
        memory_(*state.memory),
        request_(request),
        query_width_(state.dimensions + int64_t{1}),
        columns_{request.with_distances, state.boundary.cell.is_periodic()},
        kept_(device_, &memory_.kept),
        passing_(device_, &memory_.passing) {}

  Columns columns() const { return columns_; }

  /// Collective. Attempts `take(replies)` for each wave, if any rank sends a query. Replies to a
  /// radius search last as long as this object. Returns whether a query here needs a second round.
  template <class Take>
  bool run_round(const Router<Scalar>& router, const Take& take) {
    plan(router, {}, copies_per_wave());
    const bool defers = routing_.departures.deferred != 0;
    distributed::Traffic& traffic = ranks_.channel().traffic;
    traffic.query_copies += routing_.departures.copies;
    if (!router.is_second_round) traffic.queries_sent = routing_.departures.rows;

    int64_t waves = ranks_.agree({}, waves_needed());
    if (waves > 1) {
      // Ranks with too many copies have announced none, so one wave must show what will arrive.
      plan(router, {0, waves});
      waves *= ranks_.agree({}, std::max<int64_t>(waves_needed(), 1));
    }
    for (int64_t wave = 0; wave < waves; ++wave) {
      if (waves > 1) plan(router, {wave, waves});
      const Replies<Scalar> replies = send_back(answer(send_out(router)));
      ranks_.attempt([&] { take(replies); });
    }
    return defers;
  }

 private:
  using Radii = Kokkos::View<Scalar*, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>;

  /// What this rank found for its visitors.
  struct Answers {
    int64_t* lengths = nullptr;
    Entries<Scalar> entries;
    Shares shares;  // Of the entries.
  };

  bool makes_lists() const { return request_.kind == SearchKind::radius_search; }

  double bytes_per_copy() const {
    const size_t entry = sizeof(int32_t) + sizeof(Scalar) + (columns_.shifts ? sizeof(Shift) : 0);
    constexpr int bookkeeping = 64;
    return bookkeeping + 2 * (static_cast<double>(query_width_) * sizeof(Scalar) +
                              static_cast<double>(request_.k) * static_cast<double>(entry));
  }

  int64_t copies_per_wave() const {
    return copies_within(request_.options.workspace->cap(), bytes_per_copy());
  }

  /// For what has been planned.
  int64_t waves_needed() const {
    return divide_up(std::max(routing_.departures.copies, end_of(visitors_)), copies_per_wave());
  }

  void plan(const Router<Scalar>& router, Wave wave, int64_t most_copies = largest<int64_t>) {
    if (!makes_lists() || wave.first == 0) kept_.rewind();
    passing_.rewind();
    routing_ = {};
    ranks_.attempt([&] {
      routing_ = plan_routes(device_, kept_, passing_, router, wave, ranks_.size(), most_copies);
    });
    visitors_ = ranks_.announce(routing_.shares);
  }

  /// Returns the visitors.
  Scalar* send_out(const Router<Scalar>& router) {
    const Routes& routes = routing_.routes;
    Scalar* leaving = nullptr;
    Scalar* arriving = nullptr;
    ranks_.attempt([&] {
      leaving = carve_array<Scalar>(passing_, routes.copies * query_width_);
      arriving = carve_array<Scalar>(passing_, end_of(visitors_) * query_width_);
      device_.for_each("plesio::pack_queries", routes.copies,
                       PackQueries<Scalar>{router, routes.rows, leaving});
    });
    exchange_.run({{leaving, routing_.shares, arriving, visitors_, query_width_ * sizeof(Scalar)}});
    return arriving;
  }

  Answers answer(Scalar* visitors) {
    Answers answers{.shares = visitors_};
    const int64_t count = end_of(visitors_);
    if (count == 0) return answers;
    ranks_.attempt([&] {
      PointRequest request = request_;
      request.queries = {.coordinates =
                             array_of(visitors, {count, query_width_ - 1}, query_width_)};
      const Radii limits(visitors + query_width_ - 1, Kokkos::LayoutStride(count, query_width_));
      request.radius = request.options.norm == Norm::l2 ? Radius(squared(limits)) : Radius(limits);
      request.options.strict = false;
      request.options.exclude_self = false;
      request.options.plan = nullptr;
      const EntryLists<Scalar> lists =
          makes_lists() ? find_matches(request) : find_neighbors(request, count);
      answers.entries = lists.entries;
      answers.lengths = lengths_of(device_, passing_, lists.offsets, count);
      answers.shares = entries_of(device_, passing_, visitors_, lists.offsets);
    });
    return answers;
  }

  EntryLists<Scalar> find_matches(const PointRequest& request) {
    PointCalls<ExecutionSpace, Scalar>::search(device_.exec(), memory_.target(), request,
                                               memory_.visitors_matches);
    return lists_of(memory_.visitors_matches, columns_);
  }

  EntryLists<Scalar> find_neighbors(PointRequest request, int64_t count) {
    if (!columns_.shifts) request.k = std::min<int64_t>(request.k, memory_.points->clouds.rows);
    const int64_t k = request.k;
    Entries<Scalar> padded;
    EntryLists<Scalar> lists;
    passing_.carve([&](Carver& carver) {
      padded = Entries<Scalar>::carve(carver, count * k, columns_);
      lists = {carver.take<int64_t>(count + 1),
               Entries<Scalar>::carve(carver, count * k, columns_)};
    });
    PointCalls<ExecutionSpace, Scalar>::search(
        device_.exec(), memory_.target(), request,
        NeighborViews{array_of(padded.indices, {count, k}, k),
                      array_of(padded.distances, {count, k}, k),
                      array_of(lists.offsets, {count}),
                      {},
                      array_of(padded.shifts, {count, k}, k)});
    counts_to_offsets(device_, passing_, lists.offsets, count);
    device_.for_each("plesio::drop_padding", count * k, DropPadding<Scalar>{padded, k, lists});
    return lists;
  }

  Replies<Scalar> send_back(const Answers& answers) {
    const Shares& sent = answers.shares;
    const Shares received = ranks_.answer(sent, routing_.shares);
    const int32_t copies = routing_.routes.copies;
    EntryLists<Scalar> lists;
    ranks_.attempt([&] {
      kept_.carve([&](Carver& carver) {
        lists = {carver.take<int64_t>(copies + int64_t{1}),
                 Entries<Scalar>::carve(carver, end_of(received), columns_)};
      });
    });
    const Entries<Scalar>& from = answers.entries;
    const Entries<Scalar>& to = lists.entries;
    // nvcc 13.0 garbles this list if it is written inside the call.
    const std::initializer_list<Parcel> parcels = {
        {answers.lengths, visitors_, lists.offsets, routing_.shares, sizeof(int64_t)},
        {from.indices, sent, to.indices, received, sizeof(int32_t)},
        {from.distances, sent, to.distances, received, columns_.distances ? sizeof(Scalar) : 0},
        {from.shifts, sent, to.shifts, received, columns_.shifts ? sizeof(Shift) : 0}};
    exchange_.run(parcels);
    ranks_.attempt([&] { counts_to_offsets(device_, passing_, lists.offsets, copies); });
    return {routing_.routes, lists};
  }

  const PortableDevice<ExecutionSpace>& device_;
  Collective& ranks_;
  const Exchange& exchange_;
  IndexMemory<Scalar, Memory>& memory_;
  const PointRequest& request_;
  int64_t query_width_;
  Columns columns_;
  Scratch kept_;
  Scratch passing_;

  Routing routing_;  // These two are of the current wave.
  Shares visitors_;
};

}  // namespace plesio::detail::mpi
