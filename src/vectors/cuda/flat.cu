#include "vectors/cuda/support.cuh"
#include "vectors/flat_steps.hpp"

namespace plesio::detail::vectors {

PLESIO_INSTANTIATE_FLAT(CudaDevice)

}  // namespace plesio::detail::vectors
