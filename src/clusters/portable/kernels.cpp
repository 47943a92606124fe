#include "runtime/portable/lanes.hpp"

#include "clusters/launch.hpp"

namespace plesio::detail::clusters {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) \
  template void launch(const Device&, const char*, const Walk<Scalar>&);
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail::clusters
