// Point searches, PointIndex and farthest point sampling.
#include <tuple>

#include <nanobind/stl/vector.h>

#include "api/points/api.hpp"
#include "api/sampling/api.hpp"
#include "python/call.hpp"
#include "runtime/access.hpp"

namespace plesio::python {
namespace {

/// `bounds` are the lengths of a batch, or the offsets of clouds that share their rows.
PointSet clouds_of(const Array& coordinates, const Array& bounds) {
  PointSet set{.coordinates = coordinates};
  (coordinates.rank == 2 ? set.offsets : set.lengths) = bounds;
  return set;
}

bool has_bounds(const PointSet& set) {
  return set.lengths.given() || set.offsets.given();
}

/// What to look for, around any queries.
struct Criteria {
  PointRequest request(const Array& queries, const Array& bounds, int64_t k,
                       Workspace* workspace) const {
    PointRequest request{.kind = kind,
                         .queries = clouds_of(queries, bounds),
                         .k = k,
                         .radius = radius,
                         .options = {.exclude_self = exclude_self,
                                     .keep = keep,
                                     .strict = strict,
                                     .padding = pads_with_first ? Padding::first : Padding::none,
                                     .norm = norm,
                                     .method = method,
                                     .workspace = workspace}};
    Access::per_query(request.radius) = radii;
    Access::is_squared(request.radius) = is_squared;
    return request;
  }

  SearchKind kind;
  double radius;
  Borrowed radii;
  bool is_squared;
  Keep keep;
  Method method;
  bool exclude_self;
  bool strict;
  Norm norm;
  bool pads_with_first;
  int32_t filler_index;
  double filler_distance;
};

/// At most one of them holds points.
using Stored =
    std::tuple<std::shared_ptr<StoredPoints<float>>, std::shared_ptr<StoredPoints<double>>>;
using Index = Shared<Stored>;

template <class Scalar>
SearchTarget<Scalar> target_in(const Stored& stored) {
  return {.is_index = true, .index = std::get<std::shared_ptr<StoredPoints<Scalar>>>(stored).get()};
}

/// 32-bit integers [...][3 k] as Shifts [...][k]. An Array has at most 3 axes.
Array as_shifts(const Array& flat, const Array& indices) {
  if (!flat.given()) return {};
  Array shifts = indices;
  shifts.data = flat.data;
  shifts.element = Element::shift;
  return shifts;
}

/// Whether a search has more to check than its points.
template <class Scalar>
bool has_values(const SearchTarget<Scalar>& target, const PointRequest& request) {
  return has_bounds(target.points) || has_bounds(request.queries) ||
         Access::per_query(request.radius).given() ||
         (target.index != nullptr && target.index->boundary.cell.is_periodic());
}

template <class On, class Scalar>
void find_neighbors(const On& on, const SearchTarget<Scalar>& target, const Criteria& criteria,
                    const Array& queries, const Array& bounds, const NeighborViews& results,
                    bool may_wait) {
  const int64_t k = results.indices.extent[results.indices.rank - 1];
  const PointRequest request = criteria.request(queries, bounds, k, on.workspace);
  PointApi<DeviceOf<On>, Scalar>::find_neighbors(
      on.device, target, request, [&](const CheckedRequest&) { return results; },
      reporting_for(on, may_wait && has_values(target, request)),
      {criteria.filler_index, criteria.filler_distance});
}

void search(const Place& place, const Criteria& criteria, const Borrowed& points,
            const Borrowed& point_bounds, const Borrowed& queries, const Borrowed& query_bounds,
            const Borrowed& indices, const Borrowed& distances, const Borrowed& counts,
            bool may_wait) {
  const char* call = criteria.kind == SearchKind::knn ? "plesio.knn" : "plesio.ball_query";
  Call(place, call).run([&](const auto& on) {
    with_precision(is_wide(points), [&](auto zero) {
      const SearchTarget<decltype(zero)> target{clouds_of(points, point_bounds)};
      find_neighbors(on, target, criteria, queries, query_bounds, {indices, distances, counts},
                     may_wait);
    });
  });
}

void farthest_points(const Place& place, const Borrowed& points, const Borrowed& bounds,
                     const Borrowed& counts, const Borrowed& starts, const Borrowed& indices,
                     bool may_wait) {
  const bool has_values = bounds.given() || counts.given() || starts.given();
  Call(place, "plesio.farthest_points").run([&](const auto& on) {
    with_precision(is_wide(points), [&](auto zero) {
      sample_farthest<decltype(zero)>(
          on.device, clouds_of(points, bounds), indices.extent[indices.rank - 1],
          {.counts = counts, .starts = starts, .workspace = on.workspace}, {.indices = indices},
          reporting_for(on, may_wait && has_values));
    });
  });
}

void rebuild(Index& self, const Place& place, const Borrowed& points, const Borrowed& bounds,
             const Cell& cell, const std::vector<double>& box, Method method) {
  const Boundary boundary = box.empty() ? Boundary(cell) : Boundary(PeriodicBox{box});
  self.change(place, "plesio.PointIndex", [&](const auto& on, Stored& stored) {
    with_precision(is_wide(points), [&](auto zero) {
      using Scalar = decltype(zero);
      Stored next;
      auto& kept = std::get<std::shared_ptr<StoredPoints<Scalar>>>(next);
      kept = std::get<std::shared_ptr<StoredPoints<Scalar>>>(stored);
      PointApi<DeviceOf<decltype(on)>, Scalar>::store(
          on.device, clouds_of(points, bounds), boundary,
          {.method = method, .workspace = on.workspace}, reporting_for(on, !kept || bounds.given()),
          kept);
      stored = next;
    });
  });
}

/// Packed rows, of which those outside any cloud hold nothing.
void copy_points(const Index& self, const Place& place, const Borrowed& to) {
  const int64_t values = to.extent[0] * to.extent[1] * (to.rank == 3 ? to.extent[2] : 1);
  self.read(place, "plesio.PointIndex", [&](const auto& on, const Stored& stored) {
    with_precision(is_wide(to), [&](auto zero) {
      on.base.copy(to.data, target_in<decltype(zero)>(stored).index->clouds.data,
                   values * sizeof(zero));
    });
  });
}

void search_index(const Index& self, const Place& place, const Criteria& criteria,
                  const Borrowed& queries, const Borrowed& bounds, const Borrowed& indices,
                  const Borrowed& distances, const Borrowed& shifts) {
  const char* call =
      criteria.kind == SearchKind::knn ? "plesio.PointIndex.knn" : "plesio.PointIndex.ball_query";
  self.read(place, call, [&](const auto& on, const Stored& stored) {
    with_precision(is_wide(distances), [&](auto zero) {
      find_neighbors(on, target_in<decltype(zero)>(stored), criteria, queries, bounds,
                     {.indices = indices,
                      .squared_distances = distances,
                      .shifts = as_shifts(shifts, indices)},
                     true);
    });
  });
}

void radius_search(const Index& self, const Place& place, const Criteria& criteria,
                   const Borrowed& queries, const Borrowed& bounds, bool is_double,
                   const nb::callable& reserve) {
  self.read(place, "plesio.PointIndex.radius_search", [&](const auto& on, const Stored& stored) {
    with_precision(is_double, [&](auto zero) {
      using Scalar = decltype(zero);
      const SearchTarget<Scalar> target = target_in<Scalar>(stored);
      const PointRequest request = criteria.request(queries, bounds, 0, on.workspace);
      const auto reserve_matches = [&](const CheckedRequest& checked, int64_t count) {
        const std::vector<void*> arrays =
            reserve_arrays(reserve, count, checked.queries.rows, checked.is_periodic);
        return MatchLists<Scalar>{
            static_cast<int64_t*>(arrays.at(0)), static_cast<int32_t*>(arrays.at(1)),
            static_cast<Scalar*>(arrays.at(2)), static_cast<Shift*>(arrays.at(3))};
      };
      PointApi<DeviceOf<decltype(on)>, Scalar>::find_matches(on.device, target, request,
                                                             reserve_matches);
    });
  });
}

void count(const Index& self, const Place& place, const Criteria& criteria, const Borrowed& queries,
           const Borrowed& bounds, bool is_double, int64_t at_most, const Borrowed& counts) {
  self.read(place, "plesio.PointIndex.count", [&](const auto& on, const Stored& stored) {
    with_precision(is_double, [&](auto zero) {
      using Scalar = decltype(zero);
      const SearchTarget<Scalar> target = target_in<Scalar>(stored);
      PointRequest request = criteria.request(queries, bounds, 0, on.workspace);
      request.at_most = at_most;
      PointApi<DeviceOf<decltype(on)>, Scalar>::count(
          on.device, target, request, [&](const CheckedRequest&) { return Array(counts); },
          reporting_for(on, has_values(target, request)));
    });
  });
}

}  // namespace

void define_points(nb::module_& module) {
  nb::enum_<SearchKind>(module, "SearchKind")
      .value("knn", SearchKind::knn)
      .value("ball_query", SearchKind::ball_query)
      .value("radius_search", SearchKind::radius_search)
      .value("count", SearchKind::count);
  nb::enum_<Keep>(module, "Keep").value("first", Keep::first).value("nearest", Keep::nearest);
  nb::enum_<Norm>(module, "Norm")
      .value("l2", Norm::l2)
      .value("l1", Norm::l1)
      .value("linf", Norm::linf);
  nb::class_<Criteria>(module, "Criteria")
      .def(nb::init<SearchKind, double, const Borrowed&, bool, Keep, Method, bool, bool, Norm, bool,
                    int32_t, double>())
      .def("rows", [](Criteria criteria, int64_t begin, int64_t end) {
        criteria.radii = criteria.radii.rows(begin, end);
        return criteria;
      });
  module.def("search", search);
  module.def("farthest_points", farthest_points);

  nb::class_<Index> index(module, "PointIndex");
  index.def(nb::init<>())
      .def("rebuild", rebuild)
      .def("copy_points", copy_points)
      .def("search", search_index)
      .def("radius_search", radius_search)
      .def("count", count);
  define_property(index, "bytes", [](const Stored& stored) {
    const auto& [narrow, wide] = stored;
    return (narrow ? narrow->bytes : 0) + (wide ? wide->bytes : 0);
  });
}

}  // namespace plesio::python
