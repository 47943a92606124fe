#include "api/shapes/enclose_impl.hpp"
#include "api/shapes/search_impl.hpp"
#include "api/shapes/store_impl.hpp"
#include "runtime/cuda/lanes.cuh"
#include "runtime/cuda/launch.cuh"

namespace plesio::detail::shapes {

template struct ShapeApi<CudaDevice, float>;
template struct ShapeApi<CudaDevice, double>;

}  // namespace plesio::detail::shapes
