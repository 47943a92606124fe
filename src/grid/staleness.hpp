// What besides motion alters the pairs of a list: labels and exclusions, which may change in place.
#pragma once

#include "grid/motion.hpp"

namespace plesio::detail::pairs {

struct RememberExclusions {
  PLESIO_INLINE void operator()(int64_t k) const { kept[k] = given[k]; }

  GivenExclusions given;
  ExcludedPair* kept;
};

/// MeasureMotion for a list with labels or exclusions, in one pass. Any change of those is
/// infinite.
struct MeasureChanges {
  using Value = double;

  PLESIO_INLINE static Value identity() { return 0; }
  PLESIO_INLINE static Value join(Value a, Value b) { return larger(a, b); }

  PLESIO_INLINE Value operator()(int64_t k) const {
    if (k < excluded_pairs && !is_same_exclusion(k)) return infinity<double>;
    if (k >= particles) return 0;
    return ids.has_changed(k) || molecules.has_changed(k) ? infinity<double> : motion(k);
  }

  /// A shift names the same image as before if it has followed the wrapping of its particles.
  PLESIO_INLINE bool is_same_exclusion(int64_t k) const {
    if (!excluded.is_valid(k, particles)) return false;
    const ExcludedPair now = excluded[k];
    const ExcludedPair& then = kept_excluded[k];
    if (now.first != then.first || now.second != then.second) return false;
    return !excludes_shifts ||
           is_same(then.shift,
                   plus(now.shift, minus(motion.jump_of(now.second), motion.jump_of(now.first))));
  }

  MeasureMotion motion;
  KeptLabels ids;
  KeptLabels molecules;
  GivenExclusions excluded;
  const ExcludedPair* kept_excluded;
  int32_t particles;
  int32_t excluded_pairs;
  bool excludes_shifts;
};

}  // namespace plesio::detail::pairs
