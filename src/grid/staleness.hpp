// What besides motion alters the pairs of a list: ids and exclusions, which may change in place.
#pragma once

#include "grid/motion.hpp"

namespace plesio::detail::pairs {

/// The indices have been checked.
struct RememberExclusions {
  PLESIO_INLINE void operator()(int64_t k) const {
    kept[k] = {static_cast<int32_t>(given.first[k]), static_cast<int32_t>(given.second[k])};
  }

  GivenExclusions given;
  ExcludedPair* kept;
};

/// MeasureMotion for a list with ids or exclusions, in one pass. Any change of those is infinite.
struct MeasureChanges {
  using Value = double;

  PLESIO_INLINE static Value identity() { return 0; }
  PLESIO_INLINE static Value join(Value a, Value b) { return larger(a, b); }

  PLESIO_INLINE Value operator()(int64_t k) const {
    if (k < excluded_pairs && (excluded.first[k] != kept_excluded[k].first ||
                               excluded.second[k] != kept_excluded[k].second)) {
      return infinity<double>;
    }
    if (k >= particles) return 0;
    return kept_ids != nullptr && ids[k] != kept_ids[k] ? infinity<double> : motion(k);
  }

  MeasureMotion motion;
  Integers ids;
  const int64_t* kept_ids;
  GivenExclusions excluded;
  const ExcludedPair* kept_excluded;
  int32_t particles;
  int32_t excluded_pairs;
};

}  // namespace plesio::detail::pairs
