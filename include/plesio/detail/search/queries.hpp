// The queries of a search as kernels read them, each with the limit of its ball.
#pragma once

#include <plesio/detail/search/clouds.hpp>
#include <plesio/detail/search/metric.hpp>
#include <plesio/detail/table.hpp>

namespace plesio::detail {

struct RadiusRule {
  bool strict = false;
  bool is_key = false;  // It is given squared, or the norm's distances are not.
};

/// The largest key inside a ball. It is finite, so that a distance that overflows is in no ball,
/// and negative for a ball that holds nothing.
template <class Scalar>
PLESIO_INLINE Scalar limit_of(double radius, RadiusRule rule) {
  if (!(radius >= 0)) return -1;
  const auto rounded = converted<Scalar>(smaller<double>(std::fabs(radius), largest<Scalar>));
  const bool is_infinite = rule.is_key && radius > largest<Scalar>;
  const auto edge = bit_cast<Bits<Scalar>>(rule.is_key ? rounded : square(rounded));
  if (!rule.strict || is_infinite) {
    return bit_cast<Scalar>(smaller(edge, bit_cast<Bits<Scalar>>(largest<Scalar>)));
  }
  return edge == 0 ? -1 : bit_cast<Scalar>(edge - 1);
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

template <class Scalar>
struct QuerySet {
  /// The query at a position: of `sorted` if there is such a copy, else of the caller's rows.
  PLESIO_INLINE Query<Scalar> query(int32_t position, const Point<Scalar>* sorted = nullptr) const {
    const int32_t c = queries.cloud_of(position);
    const Cloud<Scalar> cloud = queries[c];
    const Point<Scalar> p =
        sorted != nullptr ? sorted[position] : cloud.point(position - cloud.begin);
    const int32_t row = cloud.begin + p.index;
    if (finished != nullptr && finished[row]) return Query<Scalar>::idle();

    const Span candidates = points.span(c);
    Scalar own_limit = radii.given() ? limit_of<Scalar>(radii.get(row), rule) : limit;
    if (!p.is_present() || candidates.size == 0) own_limit = -1;
    return {p, own_limit, row, c, candidates.begin, candidates.end() - 1};
  }

  PLESIO_INLINE bool excludes(int32_t query_index, int32_t index) const {
    return index == (exclude_self ? query_index : -1);
  }

  Clouds<Scalar> points;
  Clouds<Scalar> queries;
  Scalar limit = 0;
  Table<float, double> radii;  // If given, in place of `limit`.
  RadiusRule rule;
  bool exclude_self = false;
  const bool* finished = nullptr;  // Rows that an earlier step has written.
  PointMetric<Scalar> metric;
};

}  // namespace plesio::detail
