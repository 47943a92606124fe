// The entry points of farthest point sampling: they pick the back end and own the results' Views.
#include <plesio/sampling.hpp>

#include "api/sampling/api.hpp"
#include "api/sampling/checks.hpp"
#include "kokkos/dispatch.hpp"
#include "kokkos/status_view.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail {
namespace {

template <class Scalar, class ExecutionSpace, class Memory, bool Batched>
void sample_into(const ExecutionSpace& exec, const PointSet& points, int64_t count,
                 const SamplingOptions& options, Samples<Memory, Batched>& results) {
  dispatch(exec, sampling_call, options.backend, [&](const auto& device) {
    const int64_t clouds = check_sampling(device.traits(), points, count, options).count;
    auto next = results;
    if constexpr (Batched) {
      provide_view(exec, sampling_call, "plesio::indices", next.indices, clouds, count);
      provide_view(exec, sampling_call, "plesio::counts", next.counts, clouds);
    } else {
      if (clouds != 1) fail(sampling_call, "points are ", clouds, " clouds; use BatchedSamples");
      provide_view(exec, sampling_call, "plesio::indices", next.indices, count);
      provide_view(exec, sampling_call, "plesio::counts", next.counts);
    }
    provide_status(exec, device, next.status);
    sample_farthest<Scalar>(device, points, count, options,
                            {next.indices, next.counts, next.status});
    results = next;
  });
}

}  // namespace

template <class ExecutionSpace, class Scalar>
void SamplingCalls<ExecutionSpace, Scalar>::sample(const ExecutionSpace& exec,
                                                   const PointSet& points, int64_t count,
                                                   const SamplingOptions& options,
                                                   const SampleViews& results) {
  dispatch(exec, sampling_call, options.backend, [&](const auto& device) {
    sample_farthest<Scalar>(device, points, count, options, results);
  });
}

template <class ExecutionSpace, class Scalar>
void SamplingCalls<ExecutionSpace, Scalar>::sample(const ExecutionSpace& exec,
                                                   const PointSet& points, int64_t count,
                                                   const SamplingOptions& options,
                                                   Samples<Memory>& results) {
  sample_into<Scalar>(exec, points, count, options, results);
}

template <class ExecutionSpace, class Scalar>
void SamplingCalls<ExecutionSpace, Scalar>::sample(const ExecutionSpace& exec,
                                                   const PointSet& points, int64_t count,
                                                   const SamplingOptions& options,
                                                   BatchedSamples<Memory>& results) {
  sample_into<Scalar>(exec, points, count, options, results);
}

#define PLESIO_INSTANTIATE(Space)              \
  template struct SamplingCalls<Space, float>; \
  template struct SamplingCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
