#include <cmath>
#include <utility>

#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"
#include "vectors/flat.hpp"

namespace plesio::detail::vectors {
namespace {

/// Host memory will do on any device: it is paged in.
void require_pageable(DeviceTraits device, const Array& array, const char* name) {
  device.is_host = device.is_host || array.host_accessible;
  require_readable(device, array, name);
  if (array.extent[0] > max_rows) {
    fail(device.call, name, " has ", array.extent[0], " rows; at most ", max_rows, " are allowed");
  }
}

void check_vectors(const DeviceTraits& device, const FlatStore& store, const Array& array,
                   const char* name) {
  if (array.rank != 2 || array.element != Element::float32) {
    fail(device.call, name, " must be [vector][component] of float");
  }
  if (array.extent[1] != store.dimensions) {
    fail(device.call, name, " have ", array.extent[1], " components but the index has ",
         store.dimensions);
  }
  require_pageable(device, array, name);
}

VectorSearch search_of(const DeviceTraits& device, const FlatStore& store, const Array& queries,
                       const VectorSearchOptions& options) {
  check_vectors(device, store, queries, "queries");
  if (options.method == Method::tree) {
    fail(device.call, "method tree is for points; use automatic, brute_force or gemm");
  }
  if (options.method == Method::gemm && store.dimensions > most_sketched_dimensions) {
    fail(device.call, "method gemm takes at most ", most_sketched_dimensions,
         " dimensions but the index has ", store.dimensions);
  }
  if (options.allowed.given()) {
    if (options.allowed.rank != 1) fail(device.call, "allowed must be a rank-1 View of words");
    require_integers(device, options.allowed, "allowed");
    require_readable(device, options.allowed, "allowed");
  }

  const FlatContents& contents = store.contents;
  VectorSearch search{.rows = stored_rows(store, contents.arrays, contents.size),
                      .queries = queries,
                      .metric = store.options.metric,
                      .squared_norms = contents.arrays.squared_norms,
                      .ids = contents.arrays.ids,
                      .allowed = options.allowed,
                      .method = options.method};
  if (contents.sketched == contents.size) {
    search.sketch = {contents.arrays.frame, stored_sketches(store, contents.arrays)};
  }
  return search;
}

void check_result(const DeviceTraits& device, const Array& array, const char* name,
                  std::initializer_list<int64_t> extents) {
  if (!has_shape(array, extents)) {
    fail(device.call, name, " is ", shape_of(array), " but must be ", *extents.begin(),
         extents.size() == 2 ? " x " + std::to_string(extents.begin()[1]) : "");
  }
  require_writable(device, array, name);
}

}  // namespace

void check_ids(const DeviceTraits& device, const Array& ids) {
  if (ids.rank != 1) fail(device.call, "ids is ", shape_of(ids), " but must have rank 1");
  require_integers(device, ids, "ids");
  require_pageable(device, ids, "ids");
}

void check_addition(const DeviceTraits& device, const FlatStore& store, const Array& vectors,
                    const Array& ids) {
  check_vectors(device, store, vectors, "vectors");
  const int64_t count = vectors.extent[0];
  if (count > max_rows - store.contents.size) {
    fail(device.call, "the index holds ", store.contents.size, " vectors and cannot take ", count,
         " more; at most ", max_rows, " are allowed");
  }
  if (ids.given()) {
    check_ids(device, ids);
    if (ids.extent[0] != count) {
      fail(device.call, "there are ", count, " vectors but ", ids.extent[0], " ids");
    }
  } else if (store.contents.largest_id > largest<int64_t> - count) {
    fail(device.call, "ids cannot count on from ", store.contents.largest_id, "; give them");
  }
}

VectorSearch nearest_search(const DeviceTraits& device, const FlatStore& store,
                            const Array& queries, int64_t k, const VectorSearchOptions& options) {
  if (k < 0 || k > max_rows) fail(device.call, "k is ", k, "; it must be from 0 to ", max_rows);
  VectorSearch search = search_of(device, store, queries, options);
  search.k = k;
  return search;
}

void check_results(const DeviceTraits& device, const FlatStore& store, const VectorSearch& search) {
  const auto& [ids, squared_distances, scores, counts] = search.results;
  const int64_t queries = search.queries.extent[0];
  require_integers(device, ids, "ids");
  check_result(device, ids, "ids", {queries, search.k});
  for (const int64_t id : {store.contents.largest_id, store.contents.least_id}) {
    if (is_wide(ids) || std::in_range<int32_t>(id)) continue;
    fail(device.call, "ids holds 32-bit integers but the index has ids ", id < 0 ? "down" : "up",
         " to ", id, "; give it 64-bit ones");
  }

  const bool gives_scores = search.metric != Metric::squared_l2;
  const char* name = gives_scores ? "scores" : "squared_distances";
  if ((gives_scores ? squared_distances : scores).given()) {
    fail(device.call, "the index's metric gives ", name, ", not ",
         gives_scores ? "squared_distances" : "scores");
  }
  if (const Array& values = gives_scores ? scores : squared_distances; values.given()) {
    if (values.element != Element::float32) fail(device.call, name, " must hold float");
    check_result(device, values, name, {queries, search.k});
  }
  if (counts.given()) {
    require_integers(device, counts, "counts");
    check_result(device, counts, "counts", {queries});
  }
}

VectorSearch range_search(const DeviceTraits& device, const FlatStore& store, const Array& queries,
                          double bound, const VectorSearchOptions& options) {
  const bool is_radius = store.options.metric == Metric::squared_l2;
  if (std::isnan(bound) || (is_radius && bound < 0)) {
    fail(device.call, "bound is ", bound, "; it must be ",
         is_radius ? "a radius of 0 or more" : "a score");
  }
  VectorSearch search = search_of(device, store, queries, options);
  const auto rounded = static_cast<float>(bound);
  search.limit = is_radius ? square(rounded) : -rounded;
  return search;
}

void report_plan(const DeviceTraits& device, Method method, const VectorSearchOptions& options) {
  if (options.plan != nullptr) *options.plan = {.backend = device.backend, .method = method};
}

}  // namespace plesio::detail::vectors
