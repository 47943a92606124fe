#include "api/sampling/api_impl.hpp"
#include "runtime/cuda/lanes.cuh"
#include "tree/cuda/build.cuh"
#include "tree/cuda/sampler.cuh"

namespace plesio::detail {

template void sample_farthest<float>(const CudaDevice&, const PointSet&, int64_t,
                                     const SamplingOptions&, const SampleViews&, Reporting);
template void sample_farthest<double>(const CudaDevice&, const PointSet&, int64_t,
                                      const SamplingOptions&, const SampleViews&, Reporting);

}  // namespace plesio::detail
