#include "runtime/cuda/atomics.cuh"
#include "runtime/cuda/lanes.cuh"

#include "clusters/launch.hpp"

namespace plesio::detail::clusters {

template void launch(const CudaDevice&, const char*, const Walk<float>&);
template void launch(const CudaDevice&, const char*, const Walk<double>&);

}  // namespace plesio::detail::clusters
