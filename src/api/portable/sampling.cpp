#include "api/sampling/api_impl.hpp"
#include "runtime/portable/lanes.hpp"
#include "tree/portable/sampler.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar)                                   \
  template void sample_farthest<Scalar>(const Device&, const PointSet&, int64_t, \
                                        const SamplingOptions&, const SampleViews&, Reporting);
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail
