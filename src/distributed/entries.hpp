// Neighbors as the arrays in which results hold them and messages carry them.
#pragma once

#include <plesio/cell.hpp>
#include <plesio/detail/numeric.hpp>
#include "runtime/scratch.hpp"

namespace plesio::detail::mpi {

template <class Scalar>
struct Neighbor {
  int32_t rank;
  int32_t index;
  Scalar squared_distance;
  Shift shift;
};

/// Which of the optional arrays a search has.
struct Columns {
  bool distances;
  bool shifts;
};

template <class Scalar>
struct Entries {
  /// Those of one rank, which messages need not spell out.
  static Entries carve(Carver& carver, int64_t count, Columns columns) {
    return {.indices = carver.take<int32_t>(count),
            .distances = carver.take<Scalar>(columns.distances ? count : 0),
            .shifts = carver.take<Shift>(columns.shifts ? count : 0)};
  }

  PLESIO_INLINE Neighbor<Scalar> operator[](int64_t j) const {
    const int64_t i = first + j;
    return {ranks != nullptr ? ranks[i] : rank, indices[i], distances != nullptr ? distances[i] : 0,
            shifts != nullptr ? shifts[i] : Shift{}};
  }

  PLESIO_INLINE void set(int64_t j, const Neighbor<Scalar>& neighbor) const {
    const int64_t i = first + j;
    indices[i] = neighbor.index;
    if (ranks != nullptr) ranks[i] = neighbor.rank;
    if (distances != nullptr) distances[i] = neighbor.squared_distance;
    if (shifts != nullptr) shifts[i] = neighbor.shift;
  }

  PLESIO_INLINE Entries from(int64_t start, int32_t owner = -1) const {
    return {ranks, indices, distances, shifts, start, owner};
  }

  int32_t* ranks = nullptr;
  int32_t* indices = nullptr;
  Scalar* distances = nullptr;
  Shift* shifts = nullptr;
  int64_t first = 0;
  int32_t rank = -1;  // Of all entries, if there are no `ranks`.
};

/// A list for each query.
template <class Scalar>
struct EntryLists {
  PLESIO_INLINE int64_t length(int64_t list) const { return offsets[list + 1] - offsets[list]; }

  PLESIO_INLINE Entries<Scalar> list(int64_t number, int32_t owner = -1) const {
    return entries.from(offsets[number], owner);
  }

  int64_t* offsets = nullptr;
  Entries<Scalar> entries;
};

/// The results of `knn` or `ball_query`.
template <class Scalar>
struct EntryRows {
  PLESIO_INLINE Entries<Scalar> row(int64_t number) const { return entries.from(number * k); }

  int32_t* counts = nullptr;
  Entries<Scalar> entries;
  int32_t k = 0;
  bool by_index = false;  // Ordered by (rank, index) alone.
};

}  // namespace plesio::detail::mpi
