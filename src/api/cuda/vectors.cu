#include "api/vectors/api_impl.hpp"
#include "runtime/cuda/launch.cuh"

namespace plesio::detail {

PLESIO_INSTANTIATE_VECTOR_APIS(CudaDevice)

}  // namespace plesio::detail
