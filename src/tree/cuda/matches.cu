#include "runtime/cuda/lanes.cuh"
#include "tree/match_kernels.hpp"

namespace plesio::detail {

template struct MatchKernels<CudaDevice, float>;
template struct MatchKernels<CudaDevice, double>;

}  // namespace plesio::detail
