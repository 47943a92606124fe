#include "runtime/portable/lanes.hpp"
#include "tree/launch.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) \
  template void scan_points(const Device&, const KernelArguments<Scalar>&);
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail
