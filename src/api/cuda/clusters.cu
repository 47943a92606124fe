#include "api/clusters/bin_impl.hpp"
#include "api/clusters/condense_impl.hpp"
#include "api/clusters/link_impl.hpp"
#include "runtime/cuda/launch.cuh"
#include "tree/cuda/build.cuh"

namespace plesio::detail {

template struct ClusterApi<CudaDevice, float>;
template struct ClusterApi<CudaDevice, double>;

}  // namespace plesio::detail
