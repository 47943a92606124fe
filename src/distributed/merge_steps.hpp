// Joins what a rank found for its queries with what the others replied.
#pragma once

#include "distributed/entries.hpp"
#include "distributed/routes.hpp"

namespace plesio::detail::mpi {

/// The replies to one wave: a list for each slot.
template <class Scalar>
struct Replies {
  Routes routes;
  EntryLists<Scalar> lists;
};

/// A query visits a rank once, so a reply and a row never share a rank, and each is in order.
template <class Scalar>
struct MergeRows {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto before = [&](const Neighbor<Scalar>& a, const Neighbor<Scalar>& b) {
      const bool is_tie = rows.by_index || a.squared_distance == b.squared_distance;
      return is_tie ? a.rank < b.rank : a.squared_distance < b.squared_distance;
    };
    const int32_t row = replies.routes.wave.row(item);
    replies.routes.each_copy(item, [&](int32_t rank, int32_t slot) {
      rows.counts[row] =
          merge_into(rows.row(row), rows.counts[row], replies.lists.list(slot, rank),
                     static_cast<int32_t>(replies.lists.length(slot)), rows.k, before);
    });
  }

  Replies<Scalar> replies;
  EntryRows<Scalar> rows;
};

template <class Scalar>
struct PadWithFirst {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t number = item / rows.k;
    const int64_t column = item % rows.k;
    const Entries<Scalar> row = rows.row(number);
    if (column != 0 && column >= rows.counts[number]) row.set(column, row[0]);
  }

  EntryRows<Scalar> rows;
};

}  // namespace plesio::detail::mpi
