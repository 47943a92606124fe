// Finds the ghosts of particles that each have a radius.
//
// A pair is found from its larger particle, whose own radius bounds their reach. So each particle
// visits the ranks within that bound, and searches their particles. A rank marks those of its own
// that a visitor needs, and replies which visitors it needs itself.
#pragma once

#include <algorithm>

#include <plesio/detail/point_calls.hpp>
#include <plesio/detail/search/callbacks.hpp>
#include "distributed/call.hpp"
#include "distributed/ghost_steps.hpp"
#include "distributed/inputs.hpp"

namespace plesio::detail::mpi {

/// What a halo keeps so that its next search allocates nothing.
template <class Scalar>
struct GhostIndex {
  std::shared_ptr<StoredPoints<Scalar>> points;
  Workspace workspace;
};

template <class ExecutionSpace, class Scalar>
class GhostSearch {
 public:
  /// `positions` are the router's, and `dimensions` those of the ranks that have any.
  GhostSearch(Call<ExecutionSpace>& call, Scratch& scratch, GhostIndex<Scalar>& index,
              const VisitRouter<Scalar>& router, int64_t dimensions)
      : call_(call), scratch_(scratch), index_(index), router_(router), width_(dimensions + 1) {}

  /// Collective. The marks are carved from the scratch.
  MarkedRouter<Scalar> run(const PointSet& positions, const Cell& cell, Backend backend) {
    Collective& ranks = call_.ranks;
    const auto& device = call_.device;
    ranks.attempt(
        [&] { visits_ = plan_routes(device, scratch_, scratch_, router_, {}, ranks.size()); });
    visitors_ = ranks.announce(visits_.shares);
    const Routes& routes = visits_.routes;

    Scalar* leaving = nullptr;
    Scalar* arriving = nullptr;
    bool* is_needed_here = nullptr;
    bool* is_needed_there = nullptr;
    ranks.attempt([&] {
      scratch_.carve([&](Carver& carver) {
        leaving = carver.take<Scalar>(routes.copies * width_);
        arriving = carver.take<Scalar>(end_of(visitors_) * width_);
        is_needed_here = carver.take<bool>(end_of(visitors_));
        is_needed_there = carver.take<bool>(routes.copies);
      });
      device.for_each("plesio::pack_visitors", routes.copies,
                      PackVisitors<Scalar>{router_.queries, router_.radii, routes.rows, leaving});
      clear_marks();
    });
    call_.exchange.run({{leaving, visits_.shares, arriving, visitors_, width_ * sizeof(Scalar)}});
    ranks.attempt([&] {
      if (visitors_.empty()) return;
      Calls::store(device.exec(), positions, cell,
                   PointIndexOptions{.backend = backend, .workspace = &index_.workspace},
                   index_.points,
                   /*waits=*/true);
      mark_pairs(arriving, is_needed_here, backend);
    });
    call_.exchange.run(
        {{is_needed_here, visitors_, is_needed_there, visits_.shares, sizeof(bool)}});
    ranks.attempt([&] {
      device.for_each("plesio::mark_requested", routes.items,
                      MarkRequested<Atomics>{routes, is_needed_there, marks_});
    });
    return {router_.rank_tree, router_.queries, marks_};
  }

 private:
  using Atomics = typename PortableDevice<ExecutionSpace>::Atomics;
  using Calls = PointCalls<ExecutionSpace, Scalar>;
  using Balls =
      Kokkos::View<double*, typename ExecutionSpace::memory_space, Kokkos::MemoryUnmanaged>;

  void clear_marks() {
    std::vector<int32_t> partners;
    for (const Share& share : visits_.shares) partners.push_back(share.rank);
    for (const Share& share : visitors_) partners.push_back(share.rank);
    if (partners.empty()) return;
    std::ranges::sort(partners);
    partners.erase(std::unique(partners.begin(), partners.end()), partners.end());
    marks_ = {upload_array(call_.device, scratch_, partners),
              static_cast<int32_t>(partners.size())};
    const int64_t words = router_.queries.rows * marks_.words();
    marks_.bits = carve_array<uint32_t>(scratch_, words);
    call_.device.clear(marks_.bits, words * sizeof(uint32_t));
  }

  void mark_pairs(Scalar* visitors, bool* is_needed, Backend backend) {
    const auto& device = call_.device;
    const int64_t count = end_of(visitors_);
    const Reals radii(array_of(visitors + width_ - 1, {count}, width_));
    const Balls balls(carve_array<double>(scratch_, count), count);
    const double largest_here = total_of(device, scratch_, "plesio::largest_radius",
                                         router_.queries.rows, LargestRadius{router_.radii});
    device.for_each("plesio::size_balls", count,
                    SizeBalls<Scalar>{radii, largest_here, router_.reach, balls.data()});
    device.clear(is_needed, count * sizeof(bool));

    const MarkPair<Scalar, Atomics> mark{router_.radii,
                                         radii,
                                         router_.reach,
                                         upload_array(device, scratch_, visitors_),
                                         static_cast<int32_t>(visitors_.size()),
                                         marks_,
                                         is_needed};
    PointRequest search =
        request(PointSet{.coordinates = array_of(visitors, {count, width_ - 1}, width_)},
                Radius(balls), MatchOptions{.backend = backend, .workspace = &index_.workspace});
    search.waits = true;  // A fault must throw now, so that all ranks do.
    Calls::visit(device.exec(),
                 SearchTarget<Scalar>{.is_index = true, .index = index_.points.get()}, search,
                 callback_for<Scalar>(device.exec(), mark));
  }

  Call<ExecutionSpace>& call_;
  Scratch& scratch_;
  GhostIndex<Scalar>& index_;
  const VisitRouter<Scalar>& router_;
  int64_t width_;  // Of a visitor.

  Routing visits_;
  Shares visitors_;
  GhostMarks marks_;
};

}  // namespace plesio::detail::mpi
