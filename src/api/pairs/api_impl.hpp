// Defines PairApi. A file that instantiates it must include its back end's rows.hpp.
#pragma once

#include <utility>

#include "api/pairs/api.hpp"
#include "api/pairs/curve_order.hpp"
#include "grid/build_list.hpp"
#include "grid/staleness.hpp"

namespace plesio::detail::pairs {

inline PairProblem checked(const Device& device, const PairRequest& request) {
  return check_problem(device.traits(), request.positions, request.system, request.options);
}

template <class AnyDevice>
AnySortedParticles sorted_for(const AnyDevice& device, const PlannedSearch& search, Scratch& kept) {
  return sort_particles(device, search, CurveOrder<AnyDevice>{device}, kept);
}

template <class AnyDevice>
void PairApi<AnyDevice>::build(const AnyDevice& device, const PairRequest& request,
                               ListState& state) {
  const PairOptions& options = request.options;
  PairProblem problem = checked(device, request);
  Scratch scratch(device, options.workspace != nullptr ? options.workspace : &state.temporaries);
  Scratch kept(device, &state.particles);
  const PlannedSearch search = plan_search(device, problem, scratch);

  state.is_built = false;
  state.needs_images = search.plan.needs_images;
  std::visit(
      [&](const auto& sorted) {
        RowBuilder(device, search, sorted, options, state).build(kept);
        state.rules = sorted.rules;
      },
      sorted_for(device, search, kept));
  state.excluded =
      kept.carve([&](Carver& carver) { return carver.take<ExcludedPair>(problem.excluded_pairs); });
  if (problem.excluded_pairs != 0) {
    device.for_each("plesio::pairs::remember_excluded", problem.excluded_pairs,
                    RememberExclusions{GivenExclusions(problem.excluded), state.excluded});
  }

  state.device = device.traits();
  state.extent = std::move(problem);
  state.largest_reach = search.plan.largest_reach;
  state.rounding = search.plan.rounding;
  ++state.builds;
  state.is_built = true;
}

template <class AnyDevice>
bool PairApi<AnyDevice>::needs_rebuild(const AnyDevice& device, const PairRequest& request,
                                       ListState* list) {
  PairProblem problem = checked(device, request);
  if (list == nullptr) return true;
  ListState& state = *list;
  Workspace* workspace = request.options.workspace;
  problem.check_cells(problem.call);
  if (!state.is_built || problem.precision != state.extent.precision ||
      mismatch(state.extent, problem) != nullptr)
    return true;
  const Allowance allowed = allowed_motion(state, problem);
  if (allowed.is_none()) return true;

  Scratch scratch(device, workspace != nullptr ? workspace : &state.temporaries);
  const int32_t steps = larger(problem.count, problem.excluded_pairs);
  const SortScratch spare(device, scratch, steps);
  const MeasureMotion motion{read_particles(problem, scratch), state.rules.snapshot,
                             problem.cells[0].lattice,         allowed,
                             roundoff(problem.precision),      problem.reach.has_skin()};
  if (!problem.ids.given() && !problem.has_molecules && problem.excluded_pairs == 0) {
    return spare.reduce(device, "plesio::pairs::measure_motion", steps, motion) > 0;
  }
  const MeasureChanges changes{.motion = motion,
                               .ids = {Integers(problem.ids), state.rules.ids},
                               .molecules = {Integers(problem.molecules), state.rules.molecules},
                               .excluded = GivenExclusions(problem.excluded),
                               .kept_excluded = state.excluded,
                               .particles = problem.count,
                               .excluded_pairs = problem.excluded_pairs,
                               .excludes_shifts = problem.excludes_shifts};
  return spare.reduce(device, "plesio::pairs::measure_changes", steps, changes) > 0;
}

template <class AnyDevice>
void PairApi<AnyDevice>::search(const AnyDevice& device, const PairRequest& request,
                                const std::function<void(const AnySortedParticles&)>& visit) {
  PairProblem problem = checked(device, request);
  if (request.options.sort_rows) {
    fail(problem.call,
         "sort_rows is set, but without a list the pairs come in no order; clear it, or use a "
         "NeighborList");
  }
  problem.reach.skin = problem.reach.relative_skin = 0;
  Scratch scratch(device, request.options.workspace);
  visit(sorted_for(device, plan_search(device, problem, scratch, request.needs_bins), scratch));
}

template <class Real>
struct WriteOrder {
  PLESIO_INLINE void operator()(int64_t place) const { order[place] = sites.index_at(place); }

  Sites<Real> sites;
  int32_t* order;
};

template <class AnyDevice>
void PairApi<AnyDevice>::write_order(const AnyDevice& device, const PointSet& positions,
                                     const ParticleSystem& system, double width,
                                     const std::function<int32_t*(int32_t)>& provide) {
  const ParticleSystem placed{.cell = system.cell,
                              .owned = system.owned,
                              .count = system.count,
                              .structures = system.structures};
  PairProblem problem = checked(device, {positions, placed, PairOptions{.cutoff = width}});
  int32_t* order = provide(problem.owned);
  problem.leave_out_ghosts();
  const auto write = [&](const auto& sorted) {
    using Step = WriteOrder<decltype(sorted.cutoff)>;
    device.for_each("plesio::pairs::write_order", problem.count, Step{sorted.sites, order});
  };
  Scratch scratch(device, nullptr);
  std::visit(write, sorted_for(device, plan_search(device, problem, scratch), scratch));
}

}  // namespace plesio::detail::pairs
