#include "api/points/api_impl.hpp"
#include "runtime/cuda/launch.cuh"
#include "tree/cuda/build.cuh"

namespace plesio::detail {

template struct PointApi<CudaDevice, float>;
template struct PointApi<CudaDevice, double>;

}  // namespace plesio::detail
