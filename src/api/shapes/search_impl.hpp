// Defines the members of ShapeApi that find shapes.
#pragma once

#include "api/shapes/search_run.hpp"
#include "runtime/access.hpp"

namespace plesio::detail::shapes {

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::closest(const Stored* stored, const PointSet& points,
                                       const Radius& max_radius, const Provide& provide) const {
  SearchRun run(*this, stored, as_set(points), "points");
  run.require_squares_to_fit();
  check_max_radius(device.traits(), max_radius, run.count());
  const ShapeRows<Scalar> rows = provide(run.rows(run.count()));
  const auto find = [&]<bool Periodic>(std::bool_constant<Periodic>) {
    run.one_by_one(
        "plesio::find_closest",
        FindClosest<Scalar, Periodic>{rows,
                                      Access::value(max_radius),
                                      {Access::per_query(max_radius), false},
                                      RadiusRule{.is_key = Access::is_squared(max_radius)}});
  };
  run.is_periodic() ? find(std::true_type()) : find(std::false_type());
  run.report();
}

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::locate(const Stored* stored, const PointSet& points,
                                      const Provide& provide) const {
  SearchRun run(*this, stored, as_set(points), "points");
  if (stored->tree.kind == Kind::spheres) run.require_squares_to_fit();
  run.in_packets("plesio::locate", Locate<Scalar>{provide(run.rows(run.count()))});
  run.report();
}

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::cast(const Stored* stored, const PointSet& origins,
                                    const PointSet& directions, const CastOptions& options,
                                    const Provide& provide) const {
  check_range(device.traits(), options);
  // On a GPU, sorting costs more than the rays gain from the cache.
  SearchRun run(*this, stored, as_set(origins), "origins", /*may_sort=*/Device::is_host);
  run.require_open_space();
  const ShapeSet headings = as_set(directions);
  const CheckedSet checked =
      check_queries(device.traits(), headings, stored->tree.dimensions, "directions");
  if (checked.count != run.count())
    fail(run.call(), "there are ", run.count(), " origins but ", checked.count, " directions");
  const Rays<Scalar> rays{read_set<Scalar>(device, run.scratch(), checked).first, options.t_min,
                          options.t_max};
  if (options.hits != Hits::all) {
    return run.one_by_one(
        "plesio::find_first_hits",
        FindFirstHit<Scalar>{rays, provide(run.rows(run.count())), options.hits == Hits::any});
  }

  const auto all = run.carve_counts();
  const auto kept = run.carve_counts();
  FindAllHits<Scalar> find{rays, all.values, nullptr};
  run.one_by_one("plesio::count_hits", find);
  const int64_t total = run.sum(all);
  find.hits =
      run.scratch().carve([&](Carver& carver) { return carver.take<LeastShape<Scalar>>(total); });
  if (total != 0) run.one_by_one("plesio::list_hits", find);
  KeepDistinctHits<Scalar> keep{
      stored->tree, run.search().queries.first, find, {.offsets = kept.values}};
  device.for_each("plesio::count_distinct_hits", run.count(), keep);
  keep.rows = provide(run.rows(run.sum(kept)));
  run.copy_offsets(keep.rows.offsets, kept);
  if (total != 0) device.for_each("plesio::write_hits", run.count(), keep);
}

template <class Device, class Scalar>
Pairing check_overlaps(const SearchRun<Device, Scalar>& run, const ShapeSet& queries,
                       const OverlapOptions& options) {
  if (options.half && queries.form != QueryForm::self)
    fail(run.call(), "half needs the shapes themselves as the queries");
  if (run.search().tree.kind == Kind::spheres || queries.kind == Kind::spheres)
    run.require_squares_to_fit();
  return options.half ? Pairing::later : options.exclude_self ? Pairing::others : Pairing::all;
}

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::overlaps(const Stored* stored, const ShapeSet& queries,
                                        const OverlapOptions& options,
                                        const Provide& provide) const {
  SearchRun run(*this, stored, queries, "queries");
  const auto counts = run.carve_counts();
  const Pairing pairing = check_overlaps(run, queries, options);
  const auto firsts = run.scratch().carve([&](Carver& carver) {
    return carver.take<FirstOverlaps>(run.is_periodic() ? 0 : run.count());
  });
  run.take_overlaps("plesio::count_overlaps", pairing, {{.offsets = counts.values}, firsts});
  const int64_t total = run.sum(counts);
  run.report(/*waits=*/true);

  const ShapeRows<Scalar> rows = provide(run.rows(total));
  run.copy_offsets(rows.offsets, counts);
  if (total == 0) return;
  if (firsts != nullptr) {
    device.for_each("plesio::copy_overlaps", int64_t{run.count()} * CopyFirstOverlaps::parts,
                    CopyFirstOverlaps{firsts, rows.offsets, rows.indices});
  }
  run.take_overlaps("plesio::list_overlaps", pairing, {rows, firsts});
  const auto sort = [&]<bool Periodic>(std::bool_constant<Periodic>) {
    const int group = lists_per_worker(run.count(), total, device.traits().processors);
    shapes::run<Scalar>(
        device, "plesio::sort_overlaps",
        SortLists<Periodic>{rows.offsets, rows.indices, rows.shifts, run.count(), group});
  };
  run.is_periodic() ? sort(std::true_type()) : sort(std::false_type());
}

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::visit(const Stored* stored, const ShapeSet& queries,
                                     const OverlapOptions& options,
                                     const OverlapCallback<Scalar>& callback) const {
  SearchRun run(*this, stored, queries, "queries");
  const Pairing pairing = check_overlaps(run, queries, options);
  if constexpr (Device::is_host) {
    run.take_overlaps("plesio::for_each_match", pairing,
                      {{}, nullptr, callback.call, callback.body});
  } else {
    callback.launch(callback, run.packets(), pairing, device.traits().backend);
  }
  run.report();
}

}  // namespace plesio::detail::shapes
