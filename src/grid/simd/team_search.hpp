// One thread searches for a team of consecutive tasks, with its vector lanes across the candidates.
#pragma once

#include "grid/simd/row_buffer.hpp"
#include "grid/simd/shared_candidates.hpp"

namespace plesio::detail::pairs {

template <class Lanes, class Real, bool Plain>
class TeamSearch {
 public:
  TeamSearch(const SortedParticles<Real>& sorted, RowBuffer& buffer)
      : sorted_(sorted), buffer_(buffer), group_(sorted), shared_(sorted, group_) {}

  /// Searches for one or more of the tasks from `first` up to `end`. Returns the next.
  int64_t search_some(int64_t first, int64_t end) {
    group_.form(first, end);
    const bool is_shared = is_worth_sharing() && shared_.gather();
    const RowBuffer::Sink<Lanes> sink{buffer_};
    const int count = larger(group_.size(), 1);
    for (int k = 0; k < count; ++k) {
      const Task task = sorted_.task(first + k);
      const int32_t row = sorted_.sites.indices[task.place];
      buffer_.begin(first + k, task, row);
      if (has_pairs(row)) {
        is_shared ? shared_.run(k, sink) : Walk<Real, true, Plain>(sorted_, task).run(sink);
      }
      buffer_.end(first + k, row);
    }
    return first + count;
  }

 private:
  static constexpr int fewest_sharing = 3;

  bool has_pairs(int32_t row) const {
    return row >= sorted_.rules.first_row && row < sorted_.rules.end_row;
  }

  bool is_worth_sharing() const {
    int rows = 0;
    for (int k = 0; k < group_.size(); ++k)
      rows += has_pairs(group_.member(k).self().index) ? 1 : 0;
    return rows >= fewest_sharing && group_.suits_all_levels();
  }

  const SortedParticles<Real>& sorted_;
  RowBuffer& buffer_;
  ParticleGroup<Real, Plain> group_;
  SharedCandidates<Lanes, Real, Plain> shared_;
};

}  // namespace plesio::detail::pairs
