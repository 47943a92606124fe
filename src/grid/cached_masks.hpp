// Among very different sizes, most candidates are no pairs. So a GPU thread notes where a task's
// pairs are while it counts them, and filling needs no second walk.
#pragma once

#include <plesio/detail/grid/candidates.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio::detail::pairs {

/// For each task, the first `depth` HitMask sets that have pairs.
struct CachedMasks {
  PLESIO_INLINE HitMask* sets_of(int64_t task) const { return sets + task * depth; }

  /// A full cache may have missed sets, so its task walks again.
  PLESIO_INLINE bool is_whole(int64_t task) const { return depth != 0 && sizes[task] < depth; }

  HitMask* sets = nullptr;
  int32_t* sizes = nullptr;
  int depth = 0;
};

class MaskRecorder {
 public:
  PLESIO_INLINE MaskRecorder(const CachedMasks& cache, int64_t task) : cache_(cache), task_(task) {}

  PLESIO_INLINE void add(const HitMask& pairs) {
    if (pairs.bits != 0 && size_ < cache_.depth) cache_.sets_of(task_)[size_++] = pairs;
  }

  PLESIO_INLINE void finish() const {
    if (cache_.depth != 0) cache_.sizes[task_] = size_;
  }

 private:
  const CachedMasks& cache_;
  int64_t task_;
  int32_t size_ = 0;
};

}  // namespace plesio::detail::pairs
