// ShapeIndex.
#include <tuple>

#include <nanobind/stl/vector.h>

#include "api/shapes/api.hpp"
#include "python/call.hpp"
#include "runtime/access.hpp"

namespace plesio::python {

namespace {

using namespace detail::shapes;

/// Shapes or queries. `second` holds high corners, radii or corner indices.
struct Shapes {
  ShapeSet set() const {
    ShapeSet made{.form = form, .kind = kind, .first = {.coordinates = first}, .radius = radius};
    (kind == Kind::boxes ? made.second.coordinates : made.values) = second;
    return made;
  }

  QueryForm form;
  Kind kind;
  Borrowed first;
  Borrowed second;
  double radius;
};

struct Stored {
  bool is_double = false;
  std::tuple<std::shared_ptr<StoredShapes<float>>, std::shared_ptr<StoredShapes<double>>> either;
};

using Index = Shared<Stored>;

/// Calls `body(api, pointer)` in the precision of the index.
template <class On, class State, class Body>
void with_api(const On& on, State& stored, const Body& body) {
  const auto enter = [&]<class Scalar>(Scalar /*zero*/, auto& pointer) {
    body(ShapeApi<DeviceOf<On>, Scalar>{on.device, on.workspace, reporting_for(on, true)}, pointer);
  };
  auto& [narrow, wide] = stored.either;
  stored.is_double ? enter(0.0, wide) : enter(0.0F, narrow);
}

/// `reserve(queries, entries)` returns the arrays of ShapeRows.
template <class Device, class Scalar>
auto rows_from(const ShapeApi<Device, Scalar>& /*api*/, const nb::callable& reserve) {
  return [&reserve](const RowCounts& counts) {
    const std::vector<void*> arrays = reserve_arrays(reserve, counts.queries, counts.entries);
    return ShapeRows<Scalar>{
        static_cast<int64_t*>(arrays.at(0)), static_cast<int32_t*>(arrays.at(1)),
        static_cast<Scalar*>(arrays.at(2)),  static_cast<Scalar*>(arrays.at(3)),
        static_cast<Scalar*>(arrays.at(4)),  static_cast<Shift*>(arrays.at(5))};
  };
}

/// Only for a new index: Python sizes the results of a search by what it built it from.
void build(Index& self, const Place& place, const Shapes& shapes, const Cell& cell) {
  self.change(place, "plesio.ShapeIndex", [&](const auto& on, Stored& stored) {
    stored.is_double = is_wide(shapes.first);
    with_api(on, stored,
             [&](const auto& api, auto& pointer) { api.store(shapes.set(), cell, pointer); });
  });
}

void refit(Index& self, const Place& place, const Shapes& shapes) {
  self.change(place, "plesio.ShapeIndex.refit", [&](const auto& on, Stored& stored) {
    try {
      with_api(on, stored,
               [&](const auto& api, auto& pointer) { api.refit(pointer.get(), shapes.set()); });
    } catch (const Stopped&) {
      stored.either = {};
      throw;
    }
  });
}

template <class Body>
void search(const Index& self, const Place& place, const char* call, const Body& body) {
  self.read(place, call, [&](const auto& on, const Stored& stored) {
    with_api(on, stored, [&](const auto& api, const auto& pointer) { body(api, pointer.get()); });
  });
}

void closest(const Index& self, const Place& place, const Borrowed& points, double radius,
             const Borrowed& radii, bool is_squared, const nb::callable& reserve) {
  Radius max_radius = radius;
  Access::per_query(max_radius) = radii;
  Access::is_squared(max_radius) = is_squared;
  search(self, place, "plesio.ShapeIndex.closest", [&](const auto& api, const auto* stored) {
    api.closest(stored, {.coordinates = points}, max_radius, rows_from(api, reserve));
  });
}

void locate(const Index& self, const Place& place, const Borrowed& points,
            const nb::callable& reserve) {
  search(self, place, "plesio.ShapeIndex.locate", [&](const auto& api, const auto* stored) {
    api.locate(stored, {.coordinates = points}, rows_from(api, reserve));
  });
}

void cast(const Index& self, const Place& place, const Borrowed& origins,
          const Borrowed& directions, double t_min, double t_max, Hits hits,
          const nb::callable& reserve) {
  search(self, place, "plesio.ShapeIndex.cast", [&](const auto& api, const auto* stored) {
    api.cast(stored, {.coordinates = origins}, {.coordinates = directions}, {t_min, t_max, hits},
             rows_from(api, reserve));
  });
}

void overlaps(const Index& self, const Place& place, const Shapes& queries, bool exclude_self,
              bool half, const nb::callable& reserve) {
  search(self, place, "plesio.ShapeIndex.overlaps", [&](const auto& api, const auto* stored) {
    api.overlaps(stored, queries.set(), {exclude_self, half}, rows_from(api, reserve));
  });
}

void enclose(const Index& self, const Place& place, const char* call, Enclosure question,
             const Borrowed& points, const Borrowed& results) {
  search(self, place, call, [&](const auto& api, const auto* stored) {
    api.enclose(stored, question, {.coordinates = points}, [&](int32_t) { return Array(results); });
  });
}

}  // namespace

void define_shapes(nb::module_& module) {
  nb::enum_<Kind>(module, "ShapeKind")
      .value("boxes", Kind::boxes)
      .value("spheres", Kind::spheres)
      .value("segments", Kind::segments)
      .value("triangles", Kind::triangles)
      .value("tetrahedra", Kind::tetrahedra);
  nb::enum_<QueryForm>(module, "QueryForm")
      .value("points", QueryForm::points)
      .value("shapes", QueryForm::shapes)
      .value("own", QueryForm::self);
  nb::enum_<Hits>(module, "Hits")
      .value("first", Hits::first)
      .value("any", Hits::any)
      .value("all", Hits::all);
  nb::enum_<Enclosure>(module, "Enclosure")
      .value("contains", Enclosure::contains)
      .value("signed_distance", Enclosure::signed_distance)
      .value("winding_number", Enclosure::winding_number);
  nb::class_<Shapes>(module, "Shapes")
      .def(nb::init<QueryForm, Kind, const Borrowed&, const Borrowed&, double>());

  nb::class_<Index> index(module, "ShapeIndex");
  index.def(nb::init<>())
      .def("build", build)
      .def("refit", refit)
      .def("closest", closest)
      .def("locate", locate)
      .def("cast", cast)
      .def("overlaps", overlaps)
      .def("enclose", enclose);
  define_property(index, "bytes", [](const Stored& stored) {
    const auto& [narrow, wide] = stored.either;
    return facts_of(narrow.get()).bytes + facts_of(wide.get()).bytes;
  });
}

}  // namespace plesio::python
