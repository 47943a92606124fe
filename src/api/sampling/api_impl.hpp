// Defines sample_farthest. One file per back end includes it, with its lanes and its Sampler.
#pragma once

#include "api/points/audit.hpp"
#include "api/points/inputs.hpp"
#include "api/sampling/api.hpp"
#include "api/sampling/checks.hpp"
#include "tree/sampling/tree_sampler.hpp"
#include "tree/sampling/tuning.hpp"

namespace plesio::detail {

template <class Scalar>
struct FillColumns {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    const Cloud<Scalar> cloud = points[points.cloud_of(row)];
    if (row >= cloud.end()) return;
    const Coordinates<Scalar> p = cloud[row - cloud.begin];
    for (int32_t c = 0; c < larger(cloud.dimensions, 3); ++c) {
      columns.column(c)[row] = c < cloud.dimensions ? p[c] : 0;
    }
    columns.clearances[row] =
        is_finite(p, cloud.dimensions) ? infinity<Scalar> : no_clearance<Scalar>;
  }

  Clouds<Scalar> points;
  PointColumns<Scalar> columns;
};

template <class Scalar>
struct AuditedSamples {
  PLESIO_INLINE int32_t faults(int32_t c) const {
    const bool is_clamped = (job.counts.data != nullptr && job.counts[c] != job.wanted(c)) ||
                            (job.starts.data != nullptr && job.starts[c] != job.start(c));
    return is_clamped ? bad_picks : 0;
  }

  PLESIO_INLINE void spoil(int32_t c, int32_t worker, int32_t workers) const {
    job.end_row(c, 0, worker, workers);
    if (worker == 0 && job.found.given()) job.found.set(c, 0, -1);
  }

  SamplingJob<Scalar> job;
};

template <class Scalar, class Device, class AnySampler>
void run_sampler(const Device& device, AnySampler sampler, const PointSet& points,
                 const CloudShape& shape, int64_t count, const SamplingOptions& options,
                 const SampleViews& views, Reporting reporting) {
  SamplingJob<Scalar> job{.count = static_cast<int32_t>(count),
                          .counts = Integers(options.counts),
                          .starts = Integers(options.starts),
                          .indices = {views.indices, true},
                          .found = {views.counts, false}};

  Input<Scalar> input;
  Scratch scratch(device, options.workspace);
  Audit audit(device, scratch, reporting, static_cast<int32_t*>(views.status.data));
  scratch.carve([&](Carver& carver) {
    audit.carve(carver);
    const int64_t rows = sampler.needs_columns() ? shape.rows : 0;
    input = {carver, points, shape, false};
    job.columns = {carver.take<Scalar>(rows * larger(shape.dimensions, 3)),
                   carver.take<Scalar>(rows), rows};
    sampler.carve(carver);
  });

  job.points = input.read(device);
  const auto check = [&] {
    audit.check_clouds(job.points, input.faults(), true, AuditedSamples<Scalar>{job},
                       count * shape.count);
    audit.conclude([&] { explain_sampling(device, points, count, options); });
  };
  if (audit.waits()) check();
  device.for_each("plesio::fill_columns", job.columns.rows,
                  FillColumns<Scalar>{job.points, job.columns});
  sampler.run(job);
  if (count != 0 && shape.rows != 0) audit.follow_kernel();
  if (!audit.waits()) check();
}

template <class Scalar, class Device>
void sample_farthest(const Device& device, const PointSet& points, int64_t count,
                     const SamplingOptions& options, const SampleViews& results,
                     Reporting reporting) {
  const CloudShape shape = check_sampling(device.traits(), points, count, options);
  const SampleViews views = check_samples(device.traits(), shape, count, results);
  if (shape.count == 0) return;
  const auto run = [&](const auto& sampler) {
    run_sampler<Scalar>(device, sampler, points, shape, count, options, views, reporting);
  };
  samples_by_tree(device.traits(), shape, count, options.method)
      ? run(TreeSampler<Device, Scalar>(device, shape))
      : run(Sampler<Device, Scalar>(device, shape));
}

}  // namespace plesio::detail
