// A point search as plain data: what the headers hand to the library. It needs no Kokkos header.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <plesio/detail/array.hpp>
#include <plesio/match.hpp>
#include <plesio/options.hpp>
#include <plesio/periodic_box.hpp>

namespace plesio::detail {

/// Points that only the caller's code can read. `pack` writes them out as packed rows.
struct Packer {
  void (*pack)(const void* exec, const void* source, void* rows) = nullptr;
  const void* exec = nullptr;
  const void* source = nullptr;
};

struct PointSet {
  Array coordinates;  // Not given for `plesio::self`. With a packer, only its shape counts.
  Packer packer;
  Array lengths;
  Array offsets;
  std::int64_t largest_cloud = 0;
};

/// The space of an index. At most one of the two is periodic.
struct Boundary {
  Boundary() = default;
  Boundary(const Cell& given) : cell(given) {}
  Boundary(PeriodicBox given) : box(std::move(given)) {}

  Cell cell;
  PeriodicBox box;
};

/// Deduced, so that a braced list in its place always means options.
template <class T>
concept NamedBoundary = std::is_same_v<T, Cell> || std::is_same_v<T, PeriodicBox>;

/// What a PointIndex owns.
template <class Scalar>
struct StoredPoints;

/// The points to search: the caller's, or an index.
template <class Scalar>
struct SearchTarget {
  PointSet points;
  bool is_index = false;
  const StoredPoints<Scalar>* index = nullptr;  // Null in an index that was never built.
};

/// A number of neighbors. It refuses floating point, which would let a count and a radius swap.
struct Count {
  template <class Integer>
  requires std::is_convertible_v<Integer, std::int64_t> &&
      (!std::is_floating_point_v<Integer>)Count(const Integer& count)
      : value(static_cast<std::int64_t>(count)) {}

  std::int64_t value;
};

enum class SearchKind { knn, ball_query, radius_search, count, for_each_match };

/// Whether a search wants all points of a ball, and not some best ones.
constexpr bool takes_all(SearchKind kind) {
  return kind != SearchKind::knn && kind != SearchKind::ball_query;
}

template <class Scalar>
struct MatchSearch;

/// The caller's code for `for_each_match`. A host calls it, and a GPU has it launch itself.
template <class Scalar>
struct Callback {
  const void* exec = nullptr;
  const void* body = nullptr;
  Next (*call)(const void* body, const Match<Scalar>& match) = nullptr;
  void (*launch)(const Callback& self, const MatchSearch<Scalar>& search,
                 Backend backend) = nullptr;
};

struct PointRequest {
  SearchKind kind;
  PointSet queries;
  std::int64_t k = 0;
  Radius radius;
  BallQueryOptions options;
  bool with_distances = true;
  std::int64_t at_most = std::numeric_limits<std::int64_t>::max();
  bool waits = false;  // Throws for bad values on a device even if it has a workspace.
};

/// Any search's options, as the kind that has the most.
template <class Options>
BallQueryOptions shared_options(const Options& given) {
  BallQueryOptions all{.exclude_self = given.exclude_self,
                       .norm = given.norm,
                       .backend = given.backend,
                       .launch = given.launch,
                       .workspace = given.workspace,
                       .plan = given.plan};
  if constexpr (std::is_same_v<Options, KnnOptions>) {
    all.keep = Keep::nearest;
  } else {
    all.strict = given.strict;
  }
  if constexpr (!std::is_same_v<Options, MatchOptions>) all.method = given.method;
  return all;
}

inline PointRequest request(const PointSet& queries, std::int64_t k, const KnnOptions& options) {
  return {SearchKind::knn, queries, k, options.max_radius, shared_options(options)};
}

inline PointRequest request(const PointSet& queries, const Radius& radius,
                            std::int64_t max_neighbors, const BallQueryOptions& options) {
  return {SearchKind::ball_query, queries, max_neighbors, radius, options};
}

inline PointRequest request(const PointSet& queries, const Radius& radius,
                            const RadiusSearchOptions& options) {
  return {SearchKind::radius_search, queries, 0, radius, shared_options(options),
          options.with_distances};
}

inline PointRequest request(const PointSet& queries, const Radius& radius,
                            const CountOptions& options) {
  return {.kind = SearchKind::count,
          .queries = queries,
          .radius = radius,
          .options = shared_options(options),
          .at_most = options.at_most};
}

inline PointRequest request(const PointSet& queries, const Radius& radius,
                            const MatchOptions& options) {
  return {SearchKind::for_each_match, queries, 0, radius, shared_options(options)};
}

}  // namespace plesio::detail
