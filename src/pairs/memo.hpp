// Among very different sizes, most candidates are no pairs. So a GPU thread notes where a task's
// pairs are while it counts them, and filling needs no second walk.
#pragma once

#include <plesio/detail/pair_candidates.hpp>
#include "core/numeric.hpp"

namespace plesio::detail::pairs {

/// For each task, the first `depth` Sifted sets that have pairs.
struct Memos {
  PLESIO_INLINE Sifted* sets_of(int64_t task) const { return sets + task * depth; }

  /// A full memo may have missed sets, so its task walks again.
  PLESIO_INLINE bool is_whole(int64_t task) const { return depth != 0 && sizes[task] < depth; }

  Sifted* sets = nullptr;
  int32_t* sizes = nullptr;
  int depth = 0;
};

class MemoWriter {
 public:
  PLESIO_INLINE MemoWriter(const Memos& memos, int64_t task) : memos_(memos), task_(task) {}

  PLESIO_INLINE void add(const Sifted& pairs) {
    if (pairs.bits != 0 && size_ < memos_.depth) memos_.sets_of(task_)[size_++] = pairs;
  }

  PLESIO_INLINE void finish() const {
    if (memos_.depth != 0) memos_.sizes[task_] = size_;
  }

 private:
  const Memos& memos_;
  int64_t task_;
  int32_t size_ = 0;
};

}  // namespace plesio::detail::pairs
