#include "api/points/api_impl.hpp"
#include "runtime/cuda/launch.cuh"
#include "tree/cuda/fit_boxes.cuh"

namespace plesio::detail {

template struct PointApi<CudaDevice, float>;
template struct PointApi<CudaDevice, double>;

}  // namespace plesio::detail
