// Point searches.
#include <atomic>
#include <cmath>

#include "api/points/api.hpp"
#include "c/index.hpp"
#include "runtime/access.hpp"
#include "tree/simd/one_query.hpp"

using namespace plesio;
using namespace plesio::c;

struct plesio_point_index : Index<StoredPoints> {
  using Index::Index;

  /// The first single query after a build pays for it. It serves nothing unless the index is on the
  /// host, in open space and in this precision.
  template <class Scalar>
  const OneQuerySearch<Scalar>& shortcut() const {
    Shortcut<Scalar>& own = shortcuts_;
    if (own.is_ready.load(std::memory_order_acquire)) return own.search;
    const std::scoped_lock lock(shortcut_mutex_);
    const HeldFloatingPoint environment;
    const StoredPoints<Scalar>* stored = get<Scalar>();
    const bool is_on_host = !has(flags, PLESIO_DEVICE) || !plesio_has_gpu();
    if (!own.is_ready && is_on_host && stored != nullptr && !stored->boundary.cell.is_periodic())
      own.search = {stored->tree, stored->clouds};
    own.is_ready = true;
    return own.search;
  }

  void forget_shortcuts() {
    shortcuts_.Shortcut<float>::forget();
    shortcuts_.Shortcut<double>::forget();
  }

 private:
  template <class Scalar>
  struct Shortcut {
    void forget() {
      is_ready = false;
      search = {};
    }

    std::atomic<bool> is_ready = false;
    OneQuerySearch<Scalar> search;
  };

  struct Shortcuts : Shortcut<float>, Shortcut<double> {};

  mutable std::mutex shortcut_mutex_;
  mutable Shortcuts shortcuts_;
};

namespace {

constexpr int knn_flags = PLESIO_EXCLUDE_SELF | PLESIO_SQUARED | PLESIO_L1 | PLESIO_LINF;

/// A request on an index, before it has its results.
template <class AnyDevice, class Real>
struct Search {
  using Api = PointApi<AnyDevice, Real>;
  using Scalar = Real;

  const AnyDevice& device;
  SearchTarget<Scalar> target;
  PointRequest request;
  int64_t queries;
};

PointRequest request_for(const Call& call, SearchKind kind, double radius, int flags) {
  check_flags(call.name(), flags, knn_flags | (kind == SearchKind::knn ? 0 : PLESIO_STRICT));
  if (has(flags, PLESIO_L1) && has(flags, PLESIO_LINF))
    fail(call.name(), "give only one of the flags PLESIO_L1 and PLESIO_LINF");
  const Norm norm = has(flags, PLESIO_L1)     ? Norm::l1
                    : has(flags, PLESIO_LINF) ? Norm::linf
                                              : Norm::l2;
  PointRequest request{.kind = kind, .radius = radius};
  Access::is_squared(request.radius) = has(flags, PLESIO_SQUARED);
  request.options = {.exclude_self = has(flags, PLESIO_EXCLUDE_SELF),
                     .keep = kind == SearchKind::knn ? Keep::nearest : Keep::first,
                     .strict = has(flags, PLESIO_STRICT),
                     .norm = norm,
                     .workspace = call.workspace()};
  return request;
}

/// Calls `body(call, search)`.
template <class Body>
plesio_status search(const char* name, SearchKind kind, const plesio_point_index* index,
                     const plesio_points* queries, double radius, const void* radii, int flags,
                     const Body& body) {
  return run(name, index, [&]<class AnyDevice>(Call& call, const AnyDevice& device) {
    PointRequest request = request_for(call, kind, radius, flags);
    in_precision(index->precision(call), [&]<class Scalar>(Scalar) {
      const StoredPoints<Scalar>* stored = index->get<Scalar>();
      if (queries != nullptr) request.queries = call.points(queries, "queries", sizeof(Scalar));
      const int64_t count = queries != nullptr ? queries->count : stored->clouds.rows;
      Access::per_query(request.radius) =
          call.optional(static_cast<const Scalar*>(radii), "radii", {count});
      const SearchTarget<Scalar> target{.is_index = true, .index = stored};
      body(call, Search<AnyDevice, Scalar>{device, target, request, count});
    });
  });
}

/// A general search takes longer to plan than one query takes to answer. Returns false unless this
/// is a plain and valid request for one point.
template <class Scalar>
bool try_shortcut(const plesio_point_index& index, const plesio_points& query, int64_t k,
                  double max_radius, int flags, int32_t* indices, void* squared_distances,
                  int32_t* count) {
  if (query.data == nullptr || query.precision != sizeof(Scalar) || query.stride != 0 ||
      indices == nullptr || !std::isgreaterequal(max_radius, 0) || has(flags, ~PLESIO_SQUARED))
    return false;
  const OneQuerySearch<Scalar>& shortcut = index.shortcut<Scalar>();
  const auto* coordinates = static_cast<const Scalar*>(query.data);
  if (!shortcut.serves(coordinates, query.dimensions, k)) return false;
  const int32_t found =
      shortcut.find(OneQuery<Scalar>{.coordinates = coordinates,
                                     .k = static_cast<int32_t>(k),
                                     .max_radius = max_radius,
                                     .is_squared = has(flags, PLESIO_SQUARED),
                                     .first_index = index.first_index(),
                                     .indices = indices,
                                     .squared_distances = static_cast<Scalar*>(squared_distances)});
  if (count != nullptr) *count = found;
  return true;
}

}  // namespace

void plesio_matches_free(plesio_matches* matches) {
  if (matches == nullptr) return;
  destroy(matches->storage);
  *matches = {};
}

plesio_status plesio_point_index_create(int flags, plesio_point_index** index) {
  return create(__func__, flags, place_flags, index, [](const auto& /*empty*/) {});
}

void plesio_point_index_destroy(plesio_point_index* index) {
  destroy(index);
}

plesio_status plesio_point_index_build(plesio_point_index* index, const plesio_points* points,
                                       const plesio_cell* cell) {
  return run(__func__, index, [&]<class AnyDevice>(Call& call, const AnyDevice& device) {
    in_precision(precision_of(call.name(), points, "points"), [&]<class Scalar>(Scalar) {
      const PointSet given = call.points(points, "points", sizeof(Scalar));
      index->forget_shortcuts();
      index->build<Scalar>([&](auto& stored) {
        PointApi<AnyDevice, Scalar>::store(device, given, cell_of(cell),
                                           PointIndexOptions{.workspace = call.workspace()},
                                           Reporting::at_once, stored);
      });
    });
  });
}

plesio_status plesio_knn(const plesio_point_index* index, const plesio_points* queries, int64_t k,
                         double max_radius, int flags, int32_t* indices, void* squared_distances,
                         int32_t* shifts, int32_t* counts) {
  if (index != nullptr && queries != nullptr && queries->count == 1 && shifts == nullptr) {
    bool is_done = false;
    const plesio_status status = guarded(__func__, [&] {
      in_precision(queries->precision, [&]<class Scalar>(Scalar) {
        is_done = try_shortcut<Scalar>(*index, *queries, k, max_radius, flags, indices,
                                       squared_distances, counts);
      });
    });
    if (is_done || status != PLESIO_OK) return status;
  }
  const auto find = [&]<class Prepared>(Call& call, Prepared search) {
    using Scalar = typename Prepared::Scalar;
    const int64_t rows = search.queries;
    const auto provide = [&](const CheckedRequest& /*checked*/) {
      return NeighborViews{
          .indices = call.required(indices, "indices", {rows, k}),
          .squared_distances = call.optional(static_cast<Scalar*>(squared_distances),
                                             "squared_distances", {rows, k}),
          .counts = call.optional(counts, "counts", {rows}),
          .shifts = call.optional(reinterpret_cast<Shift*>(shifts), "shifts", {rows, k})};
    };
    search.request.k = k;
    Prepared::Api::find_neighbors(search.device, search.target, search.request, provide,
                                  Reporting::at_once);
    call.renumber(indices, rows * k);
  };
  return search(__func__, SearchKind::knn, index, queries, max_radius, nullptr, flags, find);
}

plesio_status plesio_radius_search(const plesio_point_index* index, const plesio_points* queries,
                                   double radius, const void* radii, int flags,
                                   plesio_matches* matches) {
  const auto find = [&]<class Prepared>(Call& call, const Prepared& search) {
    using Scalar = typename Prepared::Scalar;
    MatchWriter<Scalar> lists(call, matches);
    const auto provide = [&](const CheckedRequest& checked, int64_t total) {
      lists.reserve(search.queries, total, /*has_values=*/true, checked.is_periodic);
      return MatchLists<Scalar>{lists.offsets, lists.indices, lists.values, lists.shifts};
    };
    Prepared::Api::find_matches(search.device, search.target, search.request, provide);
    lists.publish();
  };
  return search(__func__, SearchKind::radius_search, index, queries, radius, radii, flags, find);
}

plesio_status plesio_count(const plesio_point_index* index, const plesio_points* queries,
                           double radius, const void* radii, int flags, int32_t* counts) {
  const auto count = [&]<class Prepared>(Call& call, const Prepared& search) {
    const Array results = call.required(counts, "counts", {search.queries});
    Prepared::Api::count(
        search.device, search.target, search.request,
        [&](const CheckedRequest& /*checked*/) { return results; }, Reporting::at_once);
  };
  return search(__func__, SearchKind::count, index, queries, radius, radii, flags, count);
}
