// Clusters.
#include "api/clusters/api.hpp"
#include "c/call.hpp"

using namespace plesio;
using namespace plesio::c;

namespace {

constexpr int flags_with_length = place_flags | PLESIO_SQUARED;

/// The caller's points, on the device of one call.
template <class AnyDevice, class Real>
struct Input {
  using Api = ClusterApi<AnyDevice, Real>;
  using Scalar = Real;

  Call& call;
  const AnyDevice& device;
  PointSet points;
};

/// Calls `body(input)`.
template <class Body>
plesio_status cluster(const char* name, const plesio_points* points, int flags, int allowed,
                      const Body& body) {
  return run(name, Handle(flags), [&]<class AnyDevice>(Call& call, const AnyDevice& device) {
    check_flags(name, flags, allowed);
    in_precision(precision_of(name, points, "points"), [&]<class Scalar>(Scalar) {
      body(Input<AnyDevice, Scalar>{call, device, call.points(points, "points", sizeof(Scalar))});
    });
  });
}

/// Runs `find(provide)`.
template <class Find>
void label(const Call& call, int64_t points, const clusters::GroupArrays& arrays, int32_t* groups,
           const Find& find) {
  call.require(arrays.labels, "labels", points != 0);
  call.require(arrays.is_core, "is_core", false);
  call.require(arrays.probabilities, "probabilities", false);
  find([&](int32_t /*points*/, int32_t count) {
    if (groups != nullptr) *groups = count;
    return arrays;
  });
  call.renumber(arrays.labels, points);
}

plesio_status find_links(const char* name, const plesio_points* points, const plesio_cell* cell,
                         Linkage linkage, int flags, const clusters::GroupArrays& arrays,
                         int32_t* groups) {
  linkage.radius.is_squared = has(flags, PLESIO_SQUARED);
  return cluster(name, points, flags, flags_with_length, [&]<class On>(const On& on) {
    label(on.call, points->count, arrays, groups, [&](const auto& provide) {
      On::Api::link(on.device, on.points, linkage, ClusterOptions{.cell = cell_of(cell)}, provide);
    });
  });
}

}  // namespace

plesio_status plesio_friends_of_friends(const plesio_points* points, const plesio_cell* cell,
                                        double link, int flags, int32_t* labels, int32_t* groups) {
  return find_links(__func__, points, cell, {link}, flags, {.labels = labels}, groups);
}

plesio_status plesio_dbscan(const plesio_points* points, const plesio_cell* cell, double radius,
                            int64_t min_points, int flags, int32_t* labels, bool* is_core,
                            int32_t* groups) {
  return find_links(__func__, points, cell, {radius, min_points}, flags,
                    {.labels = labels, .is_core = is_core}, groups);
}

plesio_status plesio_hdbscan(const plesio_points* points, const plesio_cell* cell,
                             int64_t min_cluster_size, int64_t min_points, int flags,
                             int32_t* labels, float* probabilities, int32_t* groups) {
  const clusters::GroupArrays arrays{.labels = labels, .probabilities = probabilities};
  return cluster(__func__, points, flags, place_flags, [&]<class On>(const On& on) {
    label(on.call, points->count, arrays, groups, [&](const auto& provide) {
      On::Api::condense(on.device, on.points, min_cluster_size, {min_points, cell_of(cell)},
                        provide);
    });
  });
}

plesio_status plesio_spanning_tree(const plesio_points* points, const plesio_cell* cell,
                                   int64_t min_points, int flags, int32_t* edges,
                                   void* squared_lengths, int32_t* edge_count) {
  return cluster(__func__, points, flags, place_flags, [&]<class On>(const On& on) {
    using Scalar = typename On::Scalar;
    int32_t found = 0;
    On::Api::span(on.device, on.points, {min_points, cell_of(cell)}, [&](int32_t count) {
      found = count;
      on.call.require(edges, "edges", count != 0);
      return clusters::EdgeArrays<Scalar>{
          edges,
          on.call.or_temporary(static_cast<Scalar*>(squared_lengths), "squared_lengths", count)};
    });
    on.call.renumber(edges, int64_t{2} * found);
    if (edge_count != nullptr) *edge_count = found;
  });
}

plesio_status plesio_pair_histogram(const plesio_points* points, const plesio_points* queries,
                                    const plesio_cell* cell, const double* edges, int64_t bins,
                                    int flags, int64_t* counts) {
  return cluster(__func__, points, flags, flags_with_length, [&]<class On>(const On& on) {
    on.call.required(counts, "counts", {bins});
    require_given(on.call.name(), edges, "edges");
    check_edge_count(on.call.name(), bins + 1);
    Binning binning{.edges = std::vector(edges, edges + bins + 1),
                    .are_squared = has(flags, PLESIO_SQUARED)};
    if (queries != nullptr) binning.queries = on.call.points(queries, "queries", points->precision);
    On::Api::bin(on.device, on.points, binning, ClusterOptions{.cell = cell_of(cell)},
                 [&](int32_t /*bins*/) { return counts; });
  });
}
