// Sorts the particles into the planned grids. See <plesio/detail/grid/grid.hpp>.
#pragma once

#include <utility>

#include "grid/sort_steps.hpp"
#include "grid/tables.hpp"

namespace plesio::detail::pairs {

/// The arguments of a search, surveyed and planned.
struct PlannedSearch {
  const PairProblem& problem;
  Scratch& scratch;
  ParticleInput input;
  SortScratch spare;
  GridPlan plan;
};

inline int index_bits(const PairProblem& problem) {
  return larger(1, bit_width(problem.count));
}

template <class AnyDevice>
Exclusions sort_exclusions(const AnyDevice& device, const PlannedSearch& search) {
  const Array& excluded = search.problem.excluded;
  Exclusions exclusions{.count = static_cast<int32_t>(2 * excluded.extent[0]),
                        .index_bits = index_bits(search.problem)};
  if (exclusions.count == 0) return exclusions;
  uint64_t* keys = search.scratch.carve(
      [&](Carver& carver) { return carver.take<uint64_t>(int64_t{2} * exclusions.count); });
  device.for_each("plesio::pairs::key_excluded", excluded.extent[0],
                  KeyExclusions{GivenExclusions(excluded), exclusions, keys});
  exclusions.keys = device.sort(keys, keys + exclusions.count, exclusions.count, 0,
                                2 * exclusions.index_bits, search.spare.memory);
  return exclusions;
}

template <class Real>
PairRules make_rules(const PairProblem& problem, const Tables<Real>& tables, Scratch& kept) {
  PairRules rules{.snapshot = {.lattices = tables.lattices,
                               .starts = tables.starts,
                               .structures = problem.structures()},
                  .reach = {tables.type_cutoffs, problem.cutoff, problem.types, problem.radii},
                  .skin = problem.skin,
                  .owned = problem.owned,
                  .half = problem.half,
                  .strict = problem.strict,
                  .is_double = problem.is_double()};
  const bool is_periodic = problem.is_periodic();
  kept.carve([&](Carver& carver) {
    rules.snapshot.positions = carver.take<Vector3<double>>(problem.count);
    rules.snapshot.wraps = carver.take<Shift>(is_periodic ? problem.count : 0);
    rules.snapshot.sizes = carver.take<double>(problem.has_sizes() ? problem.count : 0);
    rules.ids = carver.take<int64_t>(problem.ids.given() ? problem.count : 0);
  });
  return rules;
}

template <class Real>
Sites<Real> carve_sites(Carver& carver, const PairProblem& problem, bool on_host) {
  const int64_t count = int64_t{problem.count} + Sites<Real>::padding;
  const int64_t apart = on_host ? count : 0;
  const int64_t sized = problem.has_sizes() ? count : 0;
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
      search.problem.largest_structure() <= tuning::most_ranked) {
    device.for_each("plesio::pairs::rank_in_structure", count,
                    RankInStructure{locate.snapshot, items, other, count});
    return other;
  }
  uint64_t* sorted = device.sort(items, other, count, low, smaller(end, 64), search.spare.memory);
  if (end <= 64) return sorted;
  device.for_each("plesio::pairs::take_high_bits", count, TakeHighBits<Real>{locate, sorted});
  return device.sort(sorted, sorted == items ? other : items, count, low, low + end - 64,
                     search.spare.memory);
}

/// The snapshot and the tables, which a list needs later, come from `kept`.
template <class Real, class AnyDevice>
SortedParticles<Real> sort_particles_in(const AnyDevice& device, const PlannedSearch& search,
                                        Scratch& kept) {
  const PairProblem& problem = search.problem;
  const GridPlan& plan = search.plan;
  const auto tables =
      kept.carve([&](Carver& carver) { return Tables<Real>(carver, problem, plan); });
  SortedParticles<Real> sorted{.directory = {.shift = plan.directory_shift},
                               .first_grid = in_precision<Real>(plan.grids.front()),
                               .grids = tables.grids,
                               .levels = tables.levels,
                               .type_reaches = tables.type_reaches,
                               .tasks = plan.tasks,
                               .cutoff = static_cast<Real>(problem.cutoff + problem.skin),
                               .skin = static_cast<Real>(problem.skin),
                               .margin = static_cast<Real>(plan.margin),
                               .bin_margin = static_cast<Real>(plan.bin_margin),
                               .level_count = static_cast<int>(plan.levels.size()),
                               .splits_rows = plan.splits_rows,
                               .is_folded = plan.is_folded,
                               .needs_images = plan.needs_images,
                               .rules = make_rules(problem, tables, kept),
                               .stored_rules = tables.rules};
  tables.upload(device, problem, plan, sorted.rules);
  const auto entries = static_cast<int64_t>(plan.keys >> plan.directory_shift) + 2;
  const auto [items, other] = search.scratch.carve([&](Carver& carver) {
    sorted.sites = carve_sites<Real>(carver, problem, AnyDevice::is_host);
    sorted.directory.places = carver.take<int32_t>(entries);
    return std::pair{carver.take<uint64_t>(problem.count), carver.take<uint64_t>(problem.count)};
  });
  if (problem.count == 0) return sorted;

  const Locator<Real> locate{sorted.rules.snapshot, plan.classes,        tables.frames,
                             tables.grids,          index_bits(problem), plan.levels.size() > 1};
  device.for_each(
      "plesio::pairs::take_snapshot", problem.count,
      TakeSnapshot<Real>{locate, search.input, Integers(problem.ids), sorted.rules.ids, items});
  uint64_t* keys = sort_items(device, search, locate, items, other);
  device.for_each("plesio::pairs::gather_sites", int64_t{problem.count} + Sites<Real>::padding,
                  GatherSites<Real>{locate, sorted.sites, keys, problem.count});

  sorted.directory.keys = keys;
  const int entries_per_step = AnyDevice::is_host ? 1024 : 1;
  device.for_each("plesio::pairs::fill_directory", divide_up(entries, entries_per_step),
                  FillDirectory{sorted.directory, entries, problem.count, entries_per_step});
  sorted.exclusions = sort_exclusions(device, search);
  return sorted;
}

template <class AnyDevice>
AnySortedParticles sort_particles(const AnyDevice& device, const PlannedSearch& search,
                                  Scratch& kept) {
  if (search.plan.filters_in_float) return sort_particles_in<float>(device, search, kept);
  return sort_particles_in<double>(device, search, kept);
}

}  // namespace plesio::detail::pairs
