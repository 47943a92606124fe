#pragma once

#include "grid/rows.hpp"
#include "runtime/portable/device.hpp"

namespace plesio::detail::pairs {

/// Writes each task's count to `job.parts`, or else to the rows' counts.
template <class ExecutionSpace>
void count_rows(const PortableDevice<ExecutionSpace>& device, const AnySortedParticles& any,
                const RowJob& job);

/// Writes the entries, and the counts of padded rows that are not split.
template <class ExecutionSpace>
void fill_rows(const PortableDevice<ExecutionSpace>& device, const AnySortedParticles& any,
               const RowJob& job);

template <class ExecutionSpace>
void sort_rows(const PortableDevice<ExecutionSpace>& device, const Rows& rows);

}  // namespace plesio::detail::pairs
