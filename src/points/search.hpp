// A search as kernels see it: what counts as a neighbor, and where neighbors go.
#pragma once

#include <plesio/cell.hpp>
#include "core/entry.hpp"
#include "core/table.hpp"
#include "points/clouds.hpp"
#include "points/norms.hpp"

namespace plesio::detail {

/// The largest distance inside a ball, squared under Norm::l2. It is finite, so that a distance
/// that overflows is in no ball, and negative for a ball that holds nothing.
template <class Scalar>
PLESIO_INLINE Scalar limit_of(double radius, bool strict, Norm norm = Norm::l2) {
  if (!(radius >= 0)) return -1;
  const auto rounded = static_cast<Scalar>(smaller<double>(radius, largest<Scalar>));
  const Scalar edge = norm == Norm::l1 ? rounded : square(rounded);
  if (!strict) return smaller(edge, largest<Scalar>);
  return edge == 0 ? -1 : bit_cast<Scalar>(bit_cast<Bits<Scalar>>(edge) - 1);
}

template <class Scalar>
struct Query {
  /// Fills a lane that has no query.
  PLESIO_INLINE static Query idle() { return {{0, 0, 0, 0}, -1, -1, 0, 0, -1}; }

  PLESIO_INLINE bool can_match() const { return limit >= 0; }
  PLESIO_INLINE bool has_row() const { return row >= 0; }

  Point<Scalar> point;  // Its first 3 coordinates, and its index in its cloud.
  Scalar limit;
  int32_t row;  // Of the results.
  int32_t cloud;
  int32_t first;  // The first and last row of its cloud's points.
  int32_t last;
};

/// What a point must beat to be worth a look, for one query or for the neediest of several.
template <class Scalar>
struct Reach {
  Scalar limit;
  Entry<Scalar> worst;  // Of the neighbors kept so far; none until they are enough.
};

/// The results of `knn` and `ball_query`.
template <class Scalar>
struct Rows {
  PLESIO_INLINE void set(int32_t row, int32_t column, const Entry<Scalar>& neighbor,
                         const Shift& shift = {}) const {
    indices.set(row, column, neighbor.is_real() ? neighbor.index : -1);
    if (distances.given()) distances.set(row, column, neighbor.rank);
    if (shifts.given()) shifts.set(row, column, shift);
  }

  PLESIO_INLINE void set_count(int32_t row, int32_t count) const {
    if (counts.given()) counts.set(row, 0, count);
  }

  /// Gives a row content that no search could have found.
  PLESIO_INLINE void spoil(int32_t row, int32_t columns) const {
    for (int32_t j = 0; j < columns; ++j) set(row, j, {largest<int32_t>, not_a_number<Scalar>});
    set_count(row, -1);
  }

  Table<int32_t, int64_t> indices;
  Table<Scalar, Scalar> distances;
  Table<int32_t, int64_t> counts;
  Table<Shift, Shift> shifts;
};

/// The results of `radius_search`. A first pass, without `indices`, puts counts into `offsets`.
struct Lists {
  int64_t* offsets = nullptr;
  int32_t* indices = nullptr;
};

template <class Scalar>
struct Search {
  /// The query at a position: of `sorted` if there is such a copy, else of the caller's rows.
  PLESIO_INLINE Query<Scalar> query(int32_t position, const Point<Scalar>* sorted = nullptr) const {
    const int32_t c = queries.cloud_of(position);
    const Cloud<Scalar> cloud = queries[c];
    const Point<Scalar> p =
        sorted != nullptr ? sorted[position] : cloud.point(position - cloud.begin);
    const int32_t row = cloud.begin + p.index;
    if (finished != nullptr && finished[row]) return Query<Scalar>::idle();

    const Span candidates = points.span(c);
    Scalar own_limit = radii.given() ? limit_of<Scalar>(radii.get(row), strict, norm) : limit;
    if (!p.is_present() || candidates.size == 0) own_limit = -1;
    return {p, own_limit, row, c, candidates.begin, candidates.end() - 1};
  }

  /// Searches in index order rank every point alike.
  PLESIO_INLINE Entry<Scalar> entry(Scalar distance, int32_t index) const {
    return {index, by_index ? 0 : distance};
  }

  /// A packet takes the children of a node in the order of this key, whose lowest bits are the
  /// child. It is coarse, which may cost a packet its budget. Single queries therefore order
  /// inner nodes exactly.
  PLESIO_INLINE uint32_t order_key(Scalar distance, int32_t least_index, int child) const {
    return ((by_index ? least_index : high_word(distance)) & ~31U) | child;
  }

  /// Whether a box at this distance, with this least index, may hold something within reach.
  PLESIO_INLINE bool reaches(const Reach<Scalar>& reach, Scalar distance, int32_t index) const {
    return (distance <= reach.limit) & (entry(distance, index) < reach.worst);
  }

  PLESIO_INLINE bool excludes(int32_t query_index, int32_t index) const {
    return index == (exclude_self ? query_index : -1);
  }

  /// No point beyond this squared distance is within reach.
  PLESIO_INLINE Scalar bound(const Reach<Scalar>& reach) const {
    return by_index ? reach.limit : smaller(reach.limit, reach.worst.rank);
  }

  /// Whether a scan in index order can still find something from `index` on.
  PLESIO_INLINE static bool wants_more(const Reach<Scalar>& reach, int32_t index) {
    return (reach.limit >= 0) & (Entry<Scalar>{index, 0} < reach.worst);
  }

  PLESIO_INLINE Scalar distance(int32_t cloud, int32_t query_index, int32_t index) const {
    if (points.dimensions <= 3) {
      return squared_distance(queries[cloud].load(query_index), points[cloud].load(index));
    }
    return squared_distance(queries[cloud][query_index], points[cloud][index], points.dimensions);
  }

  /// Entries found in index order have no distance yet.
  PLESIO_INLINE bool lacks_distances() const { return by_index && rows.distances.given(); }

  PLESIO_INLINE void write(int32_t row, int32_t column, int32_t cloud, int32_t query_index,
                           Entry<Scalar> neighbor) const {
    if (lacks_distances() && neighbor.is_real()) {
      neighbor.rank = distance(cloud, query_index, neighbor.index);
    }
    rows.set(row, column, neighbor);
  }

  /// Whether the nearest of some points is the only one of them that can be a neighbor.
  PLESIO_INLINE bool wants_nearest_only() const {
    return kept == 1 && !by_index && !exclude_self && !makes_lists();
  }

  PLESIO_INLINE bool makes_lists() const { return lists.offsets != nullptr; }

  Clouds<Scalar> points;
  Clouds<Scalar> queries;
  Scalar limit = 0;
  Table<float, double> radii;  // If given, in place of `limit`.
  int32_t kept = 0;            // The smaller of k and the size of a cloud.
  Norm norm = Norm::l2;        // Norm::l1 is only for `knn` by brute force.
  bool strict = false;
  bool by_index = false;
  bool exclude_self = false;
  const bool* finished = nullptr;  // Rows that an earlier step has written.
  Rows<Scalar> rows;
  Lists lists;
};

}  // namespace plesio::detail
