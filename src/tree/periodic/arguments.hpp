// A periodic search for the best k is the open search, which is exact for shift zero, and then a
// second search by the queries whose reach touches another image.
#pragma once

#include <plesio/detail/search/images.hpp>
#include "runtime/faults.hpp"
#include "tree/kernels.hpp"

namespace plesio::detail {

/// A query that needs a second search. Most reach only images that touch the points' own.
struct ImageQuery {
  static constexpr uint32_t any_images = ~0U;

  PLESIO_INLINE static ImageQuery at(int32_t row, const ImageRange& range) {
    uint32_t sides = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (range.low[axis] < -1 || range.high[axis] > 1) return {row, any_images};
      // Under UBSan, g++ 12 miscompiles these two as one expression with conditionals.
      if (range.low[axis] < 0) sides |= 1U << axis;
      if (range.high[axis] > 0) sides |= 8U << axis;
    }
    return {row, sides};
  }

  PLESIO_INLINE ImageRange range() const {
    const auto bit = [&](int i) { return static_cast<int32_t>(sides >> i & 1); };
    return {{-bit(0), -bit(1), -bit(2)}, {bit(3), bit(4), bit(5)}};
  }

  int32_t row;
  uint32_t sides;  // A bit for shift -1 on each axis, then one for +1; or `any_images`.
};

struct ImageCounts {
  int32_t queries;  // That need a second search, and are not set apart.
  int32_t near_queries;
  int32_t refused;  // Nonzero if one of them passed `most_images`.
};

template <class Scalar>
struct ImageArguments {
  static constexpr uint32_t most_near_columns = 2 * lane_count;

  /// The contract's distance from a query to an image of one of its cloud's points.
  PLESIO_INLINE Scalar distance(const Query<Scalar>& query, int32_t index,
                                const Shift& shift) const {
    const Point<Scalar> p = search.points[query.cloud].load(index);
    return length_in(search.metric.norm, periodicity.lattice.displacement(position_of(query.point),
                                                                          position_of(p), shift));
  }

  /// What the open search wrote in one column of a query's row.
  PLESIO_INLINE Candidate<Scalar> found(const Query<Scalar>& query, int32_t column) const {
    const ResultRows<Scalar>& rows = search.rows;
    const auto index = static_cast<int32_t>(rows.indices.get(query.row, column));
    if (search.by_index) return index < 0 ? Candidate<Scalar>::none() : Candidate<Scalar>{index, 0};
    if (rows.distances.given())
      return {index < 0 ? largest<int32_t> : index, rows.distances.get(query.row, column)};
    return index < 0 ? Candidate<Scalar>::none()
                     : Candidate<Scalar>{index, distance(query, index, {})};
  }

  PLESIO_INLINE void write(const Query<Scalar>& query, int32_t column, Candidate<Scalar> neighbor,
                           const Shift& shift) const {
    if (search.lacks_distances() && neighbor.is_real())
      neighbor.key = distance(query, neighbor.index, shift);
    search.rows.set(query.row, column, neighbor, shift);
  }

  /// It takes in a candidate equal to the worst, since that one's shift may come first.
  PLESIO_INLINE Reach<Scalar> reach(const Query<Scalar>& query,
                                    const Candidate<Scalar>& worst) const {
    return search.reach(query, {worst.index + static_cast<int32_t>(worst.is_real()), worst.key});
  }

  /// The looks that are set apart fill `looks` from its end.
  PLESIO_INLINE ImageQuery& near_look(int64_t item) const {
    return looks[search.queries.rows - 1 - item];
  }

  WorkerNeed need(const DeviceTraits& device, int32_t queries, bool is_serial) const {
    WorkerNeed any =
        single_query_need(device, {queries, 3, static_cast<int32_t>(k), 1, sizeof(Scalar)},
                          sizeof(Candidate<Scalar, ImageId>), is_serial);
    // Only the device knows how few queries look again.
    any.wanted =
        smaller<int64_t>(any.wanted, int64_t{device.processors} * (sets_near_apart ? 32 : 128));
    return any;
  }

  SearchParameters<Scalar> search;
  Tree<Scalar> tree;
  Periodicity<Scalar> periodicity;
  uint32_t k = 0;

  bool sets_near_apart = false;  // A GPU has a kernel for looks into touching images.
  ImageQuery* looks = nullptr;
  ImageCounts* counts = nullptr;
  FaultMarks marks;
  std::byte* spill = nullptr;
};

template <class Scalar, class Atomics>
struct ChooseQueries {
  PLESIO_INLINE void operator()(int64_t item) const {
    const SearchParameters<Scalar>& search = arguments.search;
    const bool wraps = arguments.periodicity.wraps();
    auto row = static_cast<int32_t>(item);
    if (wraps && order != nullptr)
      row = search.queries.span(search.queries.cloud_of(row)).begin + order[row].index;
    const Query<Scalar> query = search.query(row);
    if (!query.can_match()) return;

    const ImageFinder<Scalar> finder(arguments.periodicity, query.point, search.metric.norm);
    ImageQuery look{row, ImageQuery::any_images};
    if (!finder.wraps() && !finder.is_too_far()) {
      const Scalar reach = search.by_index
                               ? query.limit
                               : smaller(query.limit, arguments.found(query, arguments.k - 1).key);
      if (finder.stays_inside(reach)) return;
      const ImageRange range = finder.within(reach);
      if (!range.has_shifts()) return;
      look = ImageQuery::at(row, range);
    }
    if (arguments.sets_near_apart && look.sides != ImageQuery::any_images) {
      arguments.near_look(Atomics::add(&arguments.counts->near_queries, 1)) = look;
    } else {
      arguments.looks[Atomics::add(&arguments.counts->queries, 1)] = look;
    }
  }

  ImageArguments<Scalar> arguments;
  const Point<Scalar>* order;  // Optional. It pays only if all queries are chosen.
};

}  // namespace plesio::detail
