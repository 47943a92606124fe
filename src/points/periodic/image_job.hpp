// A periodic search is the open search, which is exact for shift zero, and then a second look by
// the queries whose reach touches another image.
#pragma once

#include <cstddef>

#include "core/faults.hpp"
#include "points/job.hpp"
#include "points/periodic/periodicity.hpp"

namespace plesio::detail {

/// A query may look at this many images, and 8 more for each neighbor that it asks for.
inline constexpr double most_images = 1 << 24;

/// A neighbor in one image, ordered by (rank, index, shift).
template <class Scalar>
struct ImageEntry {
  PLESIO_INLINE static ImageEntry none() { return {Entry<Scalar>::none(), {}}; }

  PLESIO_INLINE bool operator<(const ImageEntry& other) const {
    if (entry < other.entry) return true;
    if (other.entry < entry) return false;
    if (shift.x != other.shift.x) return shift.x < other.shift.x;
    return shift.y != other.shift.y ? shift.y < other.shift.y : shift.z < other.shift.z;
  }

  Entry<Scalar> entry;
  Shift shift;
};

/// A query that needs a second look. Most reach only images that touch the points' own.
struct SecondLook {
  static constexpr uint32_t any_images = ~0U;

  PLESIO_INLINE static SecondLook at(int32_t row, const ImageRange& range) {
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
  int32_t queries;  // That need a second look, and are not set apart.
  int32_t near_queries;
  int32_t refused;  // Nonzero if one of them passed `most_images`.
};

/// The children of the open node at each level of a walk.
template <class Scalar>
struct alignas(32) ImageWalkStorage {
  Scalar gap[max_levels][fanout];
  int32_t least_index[max_levels][fanout];
  uint32_t order_key[max_levels][fanout];
};

template <class Scalar>
struct ImageJob {
  static constexpr size_t most_in_scratch = 8 << 10;
  static constexpr uint32_t most_near_columns = 64;

  /// Candidates wait for a merge until they are this many.
  PLESIO_INLINE uint32_t crowd() const { return larger<uint32_t>(k / 2, 4); }

  /// The best k twice, since merging cannot work in place, and the candidates.
  PLESIO_INLINE size_t list_bytes() const {
    return sizeof(ImageEntry<Scalar>) * (2 * size_t{k} + crowd() + fanout);
  }

  PLESIO_INLINE bool spills() const { return list_bytes() > most_in_scratch; }

  /// The contract's squared distance from a query to an image of one of its cloud's points.
  PLESIO_INLINE Scalar distance(const Query<Scalar>& query, int32_t index,
                                const Shift& shift) const {
    const Point<Scalar> p = search.points[query.cloud].load(index);
    return squared_norm(
        periodicity.lattice.displacement(position_of(query.point), position_of(p), shift));
  }

  /// The looks that are set apart fill `looks` from its end.
  PLESIO_INLINE SecondLook& near_look(int64_t item) const {
    return looks[search.queries.rows - 1 - item];
  }

  Search<Scalar> search;
  Tree<Scalar> tree;
  Periodicity<Scalar> periodicity;
  uint32_t k = 0;
  Shift* list_shifts = nullptr;
  Scalar* list_distances = nullptr;

  bool sets_near_apart = false;  // The native path has a kernel for looks into touching images.
  SecondLook* looks = nullptr;
  ImageCounts* counts = nullptr;
  FaultMarks marks;
  Spill spill;
};

template <class Scalar, class Atomics>
struct ChooseQueries {
  PLESIO_INLINE void operator()(int64_t item) const {
    const Search<Scalar>& search = job.search;
    const bool takes_all = search.makes_lists() || job.periodicity.wraps();
    auto row = static_cast<int32_t>(item);
    if (takes_all && order != nullptr)
      row = search.queries.span(search.queries.cloud_of(row)).begin + order[row].index;
    const Query<Scalar> query = search.query(row);
    if (!query.can_match()) return;

    const ImageFinder<Scalar> finder(job.periodicity, query.point);
    SecondLook look{row, SecondLook::any_images};
    if (!finder.wraps() && !finder.is_too_far()) {
      const Scalar reach = search.by_index ? query.limit : bound(query);
      if (!takes_all && finder.stays_inside(reach)) return;
      const ImageRange range = finder.within(reach);
      if (!takes_all && !range.has_shifts()) return;
      look = SecondLook::at(row, range);
    }
    if (job.sets_near_apart && look.sides != SecondLook::any_images) {
      job.near_look(Atomics::add(&job.counts->near_queries, 1)) = look;
    } else {
      job.looks[Atomics::add(&job.counts->queries, 1)] = look;
    }
  }

  PLESIO_INLINE Scalar bound(const Query<Scalar>& query) const {
    const Rows<Scalar>& rows = job.search.rows;
    const auto last = static_cast<int32_t>(job.k - 1);
    if (rows.distances.given()) return smaller(query.limit, rows.distances.get(query.row, last));
    const auto index = static_cast<int32_t>(rows.indices.get(query.row, last));
    return index < 0 ? query.limit : job.distance(query, index, {});
  }

  ImageJob<Scalar> job;
  const Point<Scalar>* order;  // Optional. It pays only if all queries are chosen.
};

template <class Device, class Scalar>
void search_images(const Device& device, const ImageJob<Scalar>& job);

}  // namespace plesio::detail
