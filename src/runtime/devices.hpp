// Names the back ends, for files that include neither Kokkos nor CUDA.
#pragma once

#include "runtime/device.hpp"

namespace plesio::detail {

class CudaDevice;
template <class ExecutionSpace>
class PortableDevice;

}  // namespace plesio::detail
