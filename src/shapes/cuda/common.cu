#include "runtime/cuda/lanes.cuh"
#include "shapes/launch.hpp"

namespace plesio::detail::shapes {

template void run_any(const CudaDevice&, const char*, const CommonKernel<float>&);
template void run_any(const CudaDevice&, const char*, const CommonKernel<double>&);

}  // namespace plesio::detail::shapes
