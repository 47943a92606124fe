// Sorts the particles into the planned grids. See <plesio/detail/grid/grid.hpp>.
#pragma once

#include <utility>

#include "grid/fit_tree.hpp"
#include "grid/plan_search.hpp"
#include "grid/rank_sort.hpp"
#include "grid/sort_exclusions.hpp"
#include "grid/sort_steps.hpp"
#include "grid/tables.hpp"

namespace plesio::detail::pairs {

inline int index_bits(int32_t count) {
  return larger(1, bit_width(count));
}

template <class Real>
PairRules make_rules(const PairProblem& problem, const Tables<Real>& tables, Scratch& kept) {
  PairRules rules{.snapshot = {.lattices = tables.lattices,
                               .bases = tables.bases,
                               .starts = tables.starts,
                               .structures = problem.structures()},
                  .reach = problem.reach,
                  .owned = problem.owned,
                  .first_row = problem.first_row,
                  .end_row = problem.end_row,
                  .half = problem.half,
                  .strict = problem.strict,
                  .is_double = problem.is_double()};
  rules.reach.type_cutoffs = tables.type_cutoffs;
  const bool is_periodic = problem.is_periodic();
  kept.carve([&](Carver& carver) {
    rules.snapshot.positions = carver.take<Vector3<double>>(problem.count);
    rules.snapshot.wraps = carver.take<Shift>(is_periodic ? problem.count : 0);
    rules.snapshot.sizes = carver.take<double>(problem.has_sizes() ? problem.count : 0);
    rules.ids = carver.take<int64_t>(problem.ids.given() ? problem.count : 0);
    rules.molecules = carver.take<int64_t>(problem.has_molecules ? problem.count : 0);
  });
  return rules;
}

template <class Real>
Sites<Real> carve_sites(Carver& carver, int32_t particles, bool has_sizes, bool on_host) {
  const int64_t count = int64_t{particles} + Sites<Real>::padding;
  const int64_t apart = on_host ? count : 0;
  const int64_t sized = has_sizes ? count : 0;
  return {.whole = carver.take<Site<Real>>(count - apart),
          .x = carver.take<Real>(apart),
          .y = carver.take<Real>(apart),
          .z = carver.take<Real>(apart),
          .indices = carver.take<int32_t>(on_host ? count : sized),
          .sized = carver.take<SizedSite<Real>>(on_host ? 0 : sized),
          .sizes = carver.take<Real>(on_host ? sized : 0)};
}

/// Returns the buffer that holds the sorted items.
template <class Real, class AnyDevice>
uint64_t* sort_items(const AnyDevice& device, const PlannedSearch& search,
                     const Locator<Real>& locate, uint64_t* items, uint64_t* other) {
  const int32_t count = search.problem.count;
  const int low = locate.index_bits;
  const int end = low + bit_width(search.plan.keys);
  if (!AnyDevice::is_host && end <= 64 && !locate.has_levels &&
      count <= tuning::most_ranked_in_all &&
      search.problem.largest_structure() <= tuning::most_ranked) {
    return rank_sort(device, locate.snapshot, items, other, count);
  }
  uint64_t* sorted = device.sort(items, other, count, low, smaller(end, 64), search.spare.memory);
  if (end <= 64) return sorted;
  device.for_each("plesio::pairs::take_high_bits", count, TakeHighBits<Real>{locate, sorted});
  return device.sort(sorted, sorted == items ? other : items, count, low, low + end - 64,
                     search.spare.memory);
}

inline bool is_plain(const PairProblem& problem, const GridPlan& plan) {
  return problem.structures() == 1 && !problem.has_sizes() && !plan.splits_rows &&
         !plan.has_tree() && !plan.is_folded && !plan.needs_images && problem.excluded_pairs == 0 &&
         !problem.ids.given() && !problem.has_molecules && problem.first_row == 0;
}

template <class AnyDevice>
Directory fill_directory(const AnyDevice& device, const PlannedSearch& search,
                         const uint64_t* keys) {
  const int shift = search.plan.grids.front().shift;
  const auto entries = static_cast<int64_t>(search.plan.keys >> shift) + 2;
  const Directory directory{
      search.scratch.carve([&](Carver& carver) { return carver.take<int32_t>(entries); }), keys};
  const int entries_per_step = AnyDevice::is_host ? 1024 : 1;
  device.for_each("plesio::pairs::fill_directory", divide_up(entries, entries_per_step),
                  FillDirectory{directory, entries, search.problem.count, shift, entries_per_step});
  return directory;
}

/// The snapshot and the tables, which a list needs later, come from `kept`. For a tree,
/// `order(search, locate, items)` writes the particles' indices in their order along a curve.
template <class Real, class AnyDevice, class CurveOrder>
SortedParticles<Real> sort_particles_in(const AnyDevice& device, const PlannedSearch& search,
                                        const CurveOrder& order, Scratch& kept) {
  const PairProblem& problem = search.problem;
  const GridPlan& plan = search.plan;
  const PairReach& reach = problem.reach;
  const int32_t count = problem.count;
  const auto tables =
      kept.carve([&](Carver& carver) { return Tables<Real>(carver, problem, plan); });
  SortedParticles<Real> sorted{.first_grid = in_precision<Real>(plan.grids.front()),
                               .grids = tables.grids,
                               .levels = tables.levels,
                               .type_reaches = tables.type_reaches,
                               .tasks = plan.tasks,
                               .cutoff = static_cast<Real>(reach.cutoff + reach.skin),
                               .skin = static_cast<Real>(reach.skin),
                               .relative_skin = static_cast<Real>(reach.relative_skin),
                               .level_count = static_cast<int>(plan.levels.size()),
                               .splits_rows = plan.splits_rows,
                               .is_plain = is_plain(problem, plan),
                               .rules = make_rules(problem, tables, kept),
                               .stored_rules = tables.rules};
  const PairRules& rules = sorted.rules;
  tables.upload(device, problem, plan, rules);
  auto [items, other] = search.scratch.carve([&](Carver& carver) {
    sorted.sites = carve_sites<Real>(carver, count, problem.has_sizes(), AnyDevice::is_host);
    return std::pair{carver.take<uint64_t>(count),
                     carver.take<uint64_t>(plan.has_tree() ? 0 : count)};
  });
  if (count == 0) return sorted;

  const Locator<Real> locate{rules.snapshot, plan.classes,      tables.frames,
                             tables.grids,   index_bits(count), plan.levels.size() > 1,
                             search.squeezed};
  device.for_each("plesio::pairs::take_snapshot", count,
                  TakeSnapshot<Real>{locate,
                                     search.input,
                                     items,
                                     {Integers(problem.ids), rules.ids},
                                     {Integers(problem.molecules), rules.molecules}});
  if (plan.has_tree()) {
    order(search, locate, items);
  } else {
    items = sort_items(device, search, locate, items, other);
  }
  device.for_each("plesio::pairs::gather_sites", int64_t{count} + Sites<Real>::padding,
                  GatherSites<Real>{locate, sorted.sites, items, count});
  if (plan.has_tree()) {
    sorted.tree = fit_tree(device, sorted, plan, search.scratch);
  } else {
    sorted.directory = fill_directory(device, search, items);
  }
  sorted.exclusions =
      sort_exclusions(device, problem, index_bits(count), search.scratch, search.spare);
  return sorted;
}

template <class AnyDevice, class CurveOrder>
AnySortedParticles sort_particles(const AnyDevice& device, const PlannedSearch& search,
                                  const CurveOrder& order, Scratch& kept) {
  if (search.plan.filters_in_float) return sort_particles_in<float>(device, search, order, kept);
  return sort_particles_in<double>(device, search, order, kept);
}

}  // namespace plesio::detail::pairs
