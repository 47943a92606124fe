// Sorts compressed rows of indices, alone or with their shifts.
#pragma once

#include <plesio/detail/search/candidate.hpp>
#include "select/short_rows.hpp"
#include "select/sort.hpp"

namespace plesio::detail {

/// A periodic list, as ImageIds.
struct ImageIds {
  using value_type = ImageId;

  struct Reference {
    PLESIO_INLINE operator ImageId() const { return {*index, *shift}; }

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns through.
    PLESIO_INLINE void operator=(const ImageId& id) const {
      *index = id.index;
      *shift = id.shift;
    }

    int32_t* const index;
    Shift* const shift;
  };

  PLESIO_INLINE Reference operator[](int64_t j) const { return {indices + j, shifts + j}; }

  int32_t* indices;
  Shift* shifts;
};

/// In scratch memory: what sorts one list, or many short ones at once.
template <class Value>
union ListSorters {
  PLESIO_INLINE ListSorters() {
  }  // NOLINT(modernize-use-equals-default): that one would be deleted.

  RowSorter<Value> one;
  ShortRowSorter many;
};

/// How many consecutive lists a set of lanes takes: one, if they are too few or too long to share.
inline int lists_per_worker(int32_t lists, int64_t entries, int processors) {
  const bool share =
      lists >= 128 * processors && entries <= int64_t{ShortRowSorter::longest} * lists;
  return share ? lane_count : 1;
}

}  // namespace plesio::detail
