// Shapes.
#include "api/shapes/api.hpp"
#include "c/index.hpp"

using namespace plesio;
using namespace plesio::c;
using namespace plesio::detail::shapes;

struct plesio_shape_index : Index<StoredShapes> {
  using Index::Index;
};

namespace {

template <class Scalar>
ShapeSet set_of(Call& call, const plesio_shapes* given) {
  static_assert(static_cast<int>(Kind::tetrahedra) == PLESIO_TETRAHEDRA);
  const plesio_shapes& shapes = *require_given(call.name(), given, "shapes");
  if (shapes.kind < PLESIO_BOXES || shapes.kind > PLESIO_TETRAHEDRA)
    fail(call.name(), "kind is ", shapes.kind,
         "; it must be from PLESIO_BOXES to PLESIO_TETRAHEDRA");
  ShapeSet set{.kind = static_cast<Kind>(shapes.kind),
               .first = call.points(&shapes.points, "the points of the shapes", sizeof(Scalar))};
  if (set.kind == Kind::boxes) {
    plesio_points high = shapes.points;
    high.data = shapes.high;
    set.second = call.points(&high, "high", sizeof(Scalar));
  } else if (set.kind == Kind::spheres) {
    set.values =
        call.required(static_cast<const Scalar*>(shapes.radii), "radii", {shapes.points.count});
  } else {
    set.values = call.from_zero(
        call.required(shapes.corners, "corners", {shapes.count, corners_of(set.kind)}));
  }
  return set;
}

/// A built index, on the device of one call.
template <class AnyDevice, class Real>
struct Search {
  using Scalar = Real;

  PointSet points(const plesio_points* given, const char* name = "points") const {
    return call.points(given, name, sizeof(Scalar));
  }

  Call& call;
  ShapeApi<AnyDevice, Scalar> api;
  StoredShapes<Scalar>* stored;
};

/// Calls `body(search)`.
template <class Body>
plesio_status search(const char* name, const plesio_shape_index* index, const Body& body) {
  return run(name, index, [&]<class AnyDevice>(Call& call, const AnyDevice& device) {
    in_precision(index->precision(call), [&]<class Scalar>(Scalar) {
      body(Search<AnyDevice, Scalar>{
          call, {device, call.workspace(), Reporting::at_once}, index->get<Scalar>()});
    });
  });
}

/// The caller's arrays for a search with one answer to each query.
struct Answers {
  int32_t* indices;
  void* keys;
  void* points;
  void* weights;
  int32_t* shifts;
};

/// Runs `find(provide)`. Kernels get temporaries in place of arrays that they cannot do without.
template <class Scalar, class Find>
void answer(Call& call, const Answers& wanted, bool writes_keys, bool writes_points,
            const Find& find) {
  ShapeRows<Scalar> rows;
  int64_t queries = 0;
  int64_t weights = 0;
  find([&](const RowCounts& counts) {
    queries = counts.queries;
    weights = queries * counts.corners;
    call.require(wanted.indices, "indices", queries != 0);
    call.require(wanted.weights, "weights", false);
    rows.indices = wanted.indices;
    rows.keys = call.or_temporary(static_cast<Scalar*>(wanted.keys), "the distances",
                                  writes_keys ? queries : 0);
    rows.points = call.or_temporary(static_cast<Scalar*>(wanted.points), "closest_points",
                                    writes_points ? queries * counts.dimensions : 0);
    rows.shifts = call.or_temporary(reinterpret_cast<Shift*>(wanted.shifts), "shifts",
                                    counts.is_periodic ? queries : 0);
    // Four weights are stored as one, which takes more alignment than C promises.
    const bool is_aligned =
        counts.corners != 4 || reinterpret_cast<uintptr_t>(wanted.weights) % 16 == 0;
    rows.weights =
        is_aligned ? static_cast<Scalar*>(wanted.weights) : call.temporary<Scalar>(weights);
    if (!counts.is_periodic && rows.shifts != nullptr)
      call.device().clear(std::exchange(rows.shifts, nullptr), queries * sizeof(Shift));
    return rows;
  });
  if (rows.weights != wanted.weights)
    call.device().copy(wanted.weights, rows.weights, weights * sizeof(Scalar));
  call.renumber(rows.indices, queries);
}

/// Runs `find(provide)` for a search that makes lists.
template <class Scalar, class Find>
void list(const Call& call, plesio_matches* matches, bool has_keys, const Find& find) {
  MatchWriter<Scalar> lists(call, matches);
  find([&](const RowCounts& counts) {
    lists.reserve(counts.queries, counts.entries, has_keys, counts.is_periodic);
    return ShapeRows<Scalar>{.offsets = lists.offsets,
                             .indices = lists.indices,
                             .keys = lists.values,
                             .shifts = lists.shifts};
  });
  lists.publish();
}

plesio_status enclose(const char* name, Enclosure question, const plesio_shape_index* index,
                      const plesio_points* points, void* results) {
  return search(name, index, [&]<class On>(const On& on) {
    on.api.enclose(on.stored, question, on.points(points), [&](int32_t count) {
      return question == Enclosure::contains
                 ? on.call.required(static_cast<bool*>(results), "the results", {count})
                 : on.call.required(static_cast<typename On::Scalar*>(results), "the results",
                                    {count});
    });
  });
}

}  // namespace

plesio_status plesio_shape_index_create(int flags, plesio_shape_index** index) {
  return create(__func__, flags, place_flags, index, [](const auto& /*empty*/) {});
}

void plesio_shape_index_destroy(plesio_shape_index* index) {
  destroy(index);
}

plesio_status plesio_shape_index_build(plesio_shape_index* index, const plesio_shapes* shapes,
                                       const plesio_cell* cell) {
  return run(__func__, index, [&]<class AnyDevice>(Call& call, const AnyDevice& device) {
    const plesio_points& points = require_given(call.name(), shapes, "shapes")->points;
    in_precision(precision_of(call.name(), &points, "the shapes"), [&]<class Scalar>(Scalar) {
      const ShapeApi<AnyDevice, Scalar> api{device, call.workspace(), Reporting::at_once};
      index->build<Scalar>(
          [&](auto& stored) { api.store(set_of<Scalar>(call, shapes), cell_of(cell), stored); });
    });
  });
}

plesio_status plesio_shape_index_refit(plesio_shape_index* index, const plesio_shapes* shapes) {
  return search(__func__, index, [&]<class On>(const On& on) {
    on.api.refit(on.stored, set_of<typename On::Scalar>(on.call, shapes));
  });
}

plesio_status plesio_closest(const plesio_shape_index* index, const plesio_points* points,
                             double max_radius, int32_t* indices, void* squared_distances,
                             void* closest_points, void* weights, int32_t* shifts) {
  return search(__func__, index, [&]<class On>(const On& on) {
    answer<typename On::Scalar>(
        on.call, {indices, squared_distances, closest_points, weights, shifts},
        /*writes_keys=*/true, /*writes_points=*/true, [&](const auto& provide) {
          on.api.closest(on.stored, on.points(points), max_radius, provide);
        });
  });
}

plesio_status plesio_locate(const plesio_shape_index* index, const plesio_points* points,
                            int32_t* indices, void* weights, int32_t* shifts) {
  return search(__func__, index, [&]<class On>(const On& on) {
    answer<typename On::Scalar>(
        on.call, Answers{.indices = indices, .weights = weights, .shifts = shifts},
        /*writes_keys=*/false,
        /*writes_points=*/false,
        [&](const auto& provide) { on.api.locate(on.stored, on.points(points), provide); });
  });
}

plesio_status plesio_cast(const plesio_shape_index* index, const plesio_points* origins,
                          const plesio_points* directions, double t_min, double t_max, int flags,
                          int32_t* indices, void* t, void* weights) {
  return search(__func__, index, [&]<class On>(const On& on) {
    check_flags(on.call.name(), flags, PLESIO_ANY_HIT);
    const CastOptions options{t_min, t_max, has(flags, PLESIO_ANY_HIT) ? Hits::any : Hits::first};
    answer<typename On::Scalar>(
        on.call, Answers{.indices = indices, .keys = t, .weights = weights}, /*writes_keys=*/true,
        /*writes_points=*/false, [&](const auto& provide) {
          on.api.cast(on.stored, on.points(origins, "origins"), on.points(directions, "directions"),
                      options, provide);
        });
  });
}

plesio_status plesio_cast_all(const plesio_shape_index* index, const plesio_points* origins,
                              const plesio_points* directions, double t_min, double t_max,
                              plesio_matches* matches) {
  return search(__func__, index, [&]<class On>(const On& on) {
    list<typename On::Scalar>(on.call, matches, /*has_keys=*/true, [&](const auto& provide) {
      on.api.cast(on.stored, on.points(origins, "origins"), on.points(directions, "directions"),
                  {t_min, t_max, Hits::all}, provide);
    });
  });
}

plesio_status plesio_overlaps(const plesio_shape_index* index, const plesio_shapes* queries,
                              int flags, plesio_matches* matches) {
  return search(__func__, index, [&]<class On>(const On& on) {
    using Scalar = typename On::Scalar;
    check_flags(on.call.name(), flags, PLESIO_EXCLUDE_SELF | PLESIO_HALF);
    const ShapeSet set =
        queries != nullptr ? set_of<Scalar>(on.call, queries) : ShapeSet{.form = QueryForm::self};
    list<Scalar>(on.call, matches, /*has_keys=*/false, [&](const auto& provide) {
      on.api.overlaps(on.stored, set, {has(flags, PLESIO_EXCLUDE_SELF), has(flags, PLESIO_HALF)},
                      provide);
    });
  });
}

plesio_status plesio_contains(const plesio_shape_index* index, const plesio_points* points,
                              bool* inside) {
  return enclose(__func__, Enclosure::contains, index, points, inside);
}

plesio_status plesio_signed_distance(const plesio_shape_index* index, const plesio_points* points,
                                     void* distances) {
  return enclose(__func__, Enclosure::signed_distance, index, points, distances);
}

plesio_status plesio_winding_number(const plesio_shape_index* index, const plesio_points* points,
                                    void* numbers) {
  return enclose(__func__, Enclosure::winding_number, index, points, numbers);
}
