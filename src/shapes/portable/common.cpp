#include "runtime/portable/lanes.hpp"
#include "shapes/launch.hpp"

namespace plesio::detail::shapes {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) \
  template void run_any(const Device&, const char*, const CommonKernel<Scalar>&);
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail::shapes
