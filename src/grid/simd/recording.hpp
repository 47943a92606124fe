// A CPU finds compressed rows only once: a team keeps the indices in its part of `job.recorded`
// while it counts them, and later copies them into place. Rows that did not fit are walked again.
#pragma once

#include "grid/simd/shared_candidates.hpp"

namespace plesio::detail::pairs {

/// The rows of one team's tasks, one after another.
template <class Lanes>
class Recording {
  using Batch = Candidates<true>;

 public:
  Recording(const RowJob& job, int64_t first_task, int tasks)
      : job_(job),
        words_(job.recorded + first_task * job.recorded_depth),
        limit_(int64_t{tasks} * job.recorded_depth - Batch::size) {}

  template <bool Plain, class Real>
  void record(const SortedParticles<Real>& sorted, int64_t first, int64_t end) {
    if constexpr (Plain) {
      SharedCandidates<Lanes> shared(sorted);
      for (; end - first >= shared.group; first += shared.group) {
        const bool is_shared = shared.gather(first);
        for (int k = 0; k < shared.group; ++k) {
          is_shared ? record_row(shared.member(k)) : record_task<Plain>(sorted, first + k);
        }
      }
    }
    for (; first < end; ++first) record_task<Plain>(sorted, first);
  }

  void take(const Batch& batch, Image /*image*/) {
    int32_t dropped[Batch::size];
    used_ += Lanes::pack(batch.is_pair, batch.index, used_ <= limit_ ? words_ + used_ : dropped);
  }

  /// Returns false if the row must be walked again.
  bool replay(int32_t row) {
    const Rows& rows = job_.rows;
    if (row >= rows.count) return true;
    const int64_t before = used_;
    used_ += rows.counts[row];
    if (used_ > limit_ || rows.offsets[row + 1] > job_.capacity) return false;
    int32_t* out = rows.indices + rows.offsets[row];
    for (int64_t k = 0; k < used_ - before; ++k) out[k] = words_[before + k];
    return true;
  }

 private:
  template <bool Plain, class Real>
  void record_task(const SortedParticles<Real>& sorted, int64_t task) {
    record_row(Walk<Real, true, Plain>(sorted, sorted.task(task)));
  }

  template <class Search>
  void record_row(Search&& search) {
    if (search.row() >= job_.rows.count) return;
    const int64_t before = used_;
    search.run(*this);
    job_.set_count(search.row(), saturated(used_ - before));
  }

  const RowJob& job_;
  int32_t* words_;
  int64_t limit_;
  int64_t used_ = 0;
};

}  // namespace plesio::detail::pairs
