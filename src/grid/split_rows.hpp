// Counts rows that are shared out between several tasks.
#pragma once

#include "grid/rows.hpp"

namespace plesio::detail::pairs {

/// The first task of each row takes the row's count from the scanned parts.
template <class Real>
struct SumParts {
  PLESIO_INLINE void operator()(int64_t number) const {
    const Task task = sorted.task(number);
    if (task.part != 0) return;
    const int32_t row = sorted.sites.index_at(task.place);
    if (row >= job.rows.count) return;
    job.set_count(row, saturated(job.parts[number + task.parts()] - job.parts[number]));
  }

  SortedParticles<Real> sorted;
  RowJob job;
};

/// `job.parts` and `spare` have room for one more than the tasks.
template <class AnyDevice, class Real>
void count_split_rows(const AnyDevice& device, const SortedParticles<Real>& sorted,
                      const RowJob& job, void* spare) {
  count_rows(device, sorted, job);
  device.scan(job.parts, sorted.tasks + 1, spare);
  device.for_each("plesio::pairs::sum_parts", sorted.tasks, SumParts<Real>{sorted, job});
}

}  // namespace plesio::detail::pairs
