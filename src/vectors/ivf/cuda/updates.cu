#include "vectors/cuda/support.cuh"

#include "vectors/ivf/updates.hpp"

namespace plesio::detail::ivf {

template struct Updates<CudaDevice>;

}  // namespace plesio::detail::ivf
