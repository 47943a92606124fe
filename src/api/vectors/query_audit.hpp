// Queries so long that float overflows in comparing them would get only padding, or lose their
// best.
#pragma once

#include <plesio/detail/table.hpp>
#include <plesio/detail/vector_scale.hpp>
#include <plesio/vector_options.hpp>
#include "api/points/audit.hpp"
#include "vectors/rows.hpp"

namespace plesio::detail {

template <class Atomics>
struct AuditVectorQueries {
  /// It looks at a few components of a few queries, and lets a lone outlier pass.
  PLESIO_INLINE bool fails(int64_t /*worker*/) const {
    constexpr int sampled = 5;
    constexpr int components = 8;
    int huge = 0;
    PLESIO_UNROLL
    for (int i = 0; i < sampled; ++i) {
      const int64_t row =
          smaller<int64_t>(i * larger<int64_t>(queries.rows / sampled, 1), queries.rows - 1);
      float most = 0;
      PLESIO_UNROLL
      for (int c = 0; c < components; ++c)
        most =
            larger(most, absolute(queries.at<const float>(row, c * queries.columns / components)));
      huge += static_cast<int>(i < queries.rows && most > longest && is_finite(most));
    }
    return huge >= 2 && 2 * int64_t{huge} > smaller<int64_t>(queries.rows, sampled);
  }

  PLESIO_INLINE void operator()(int64_t worker) const {
    if (!fails(worker)) return;
    if (worker == 0) report(queries_too_wide);
    for (int64_t row = worker; row < queries.rows; row += workers) {
      const auto q = static_cast<int32_t>(row);
      if (counts.given()) counts.set(q, 0, -1);
      for (int32_t j = 0; j < k; ++j) {
        ids.set(q, j, -1);
        if (values.given()) values.set(q, j, not_a_number<float>);
      }
    }
  }

  vectors::Matrix queries;
  float longest;  // Component.
  Reporter<Atomics> report = {};
  int32_t workers = 1;
  int32_t k = 0;
  Table<int32_t, int64_t> ids = {};
  Table<float, float> values = {};
  Table<int32_t, int64_t> counts = {};
};

/// Runs `search()`, and reports such queries as an Audit does.
template <class Device, class Search>
void with_audited_queries(const Device& device, Workspace* workspace, Reporting reporting,
                          Metric metric, const VectorScale& stored, const Array& queries,
                          const VectorViews& results, const Search& search) {
  constexpr const char* label = "plesio::audit_queries";
  AuditVectorQueries<typename Device::Atomics> step{
      vectors::Matrix(queries), metric == Metric::squared_l2
                                    ? 0x1p64F
                                    : static_cast<float>(0x1p127 / larger(stored.length, 1.0))};
  if (metric == Metric::cosine || step.queries.rows < 2) return search();
  if (Device::is_host || !queries.device_accessible) {
    if (step.fails(0)) fail(device.traits().call, cause_of(queries_too_wide));
    return search();
  }

  Scratch scratch(device, workspace);
  Audit audit(device, scratch, reporting, nullptr);
  scratch.carve([&](Carver& carver) { audit.carve(carver); });
  step.report = audit.reporter();
  if (audit.waits()) {
    device.for_each(label, 1, step);
    audit.conclude([] {});
    return search();
  }
  search();
  step.workers = 256;
  step.k = static_cast<int32_t>(results.ids.extent[1]);
  step.ids = {results.ids, true};
  step.values = {metric == Metric::squared_l2 ? results.squared_distances : results.scores, true};
  step.counts = {results.counts, false};
  if constexpr (requires { device.check_each(label, step.workers, step); }) {
    device.check_each(label, step.workers, step);
  } else {
    device.for_each(label, step.workers, step);
  }
}

}  // namespace plesio::detail
