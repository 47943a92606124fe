// The last step of an edge search: padding, the mask, the count and any fault.
#pragma once

#include "api/edges/api.hpp"
#include "grid/device_plan.hpp"

namespace plesio::detail::pairs {

/// What a search has come to. It lies on the device, after the offsets of the rows.
struct EdgeTotals {
  PLESIO_INLINE int32_t faults(int64_t capacity) const {
    return report.faults != 0 ? report.faults : edges > capacity ? over_capacity : 0;
  }

  int64_t edges;
  PlanReport report;
};

/// An item is an entry, and there is one more for the count.
template <class Scalar, class Atomics>
struct FinishEdges {
  PLESIO_INLINE void operator()(int64_t entry) const {
    const EdgeTotals found = totals != nullptr ? *totals : EdgeTotals{capacity, {}};
    const int32_t faults = found.faults(capacity);
    if (entry == capacity) {
      if (out.count != nullptr) *out.count = found.report.faults != 0 ? -1 : found.edges;
      if (faults != 0) report(faults);
      return;
    }
    const bool is_real = faults == 0 && entry < found.edges;
    if (out.mask != nullptr) out.mask[entry] = is_real;
    if (is_real) return;
    const Scalar other = faults != 0 ? not_a_number<Scalar> : 0;
    out.table.write(entry, Pair<Scalar>{.displacement = {padding + other, other, other}});
  }

  /// Null if the capacity is the number of edges.
  const EdgeTotals* totals;
  int64_t capacity;
  EdgeArrays out;
  Scalar padding;
  Reporter<Atomics> report;
};

}  // namespace plesio::detail::pairs
