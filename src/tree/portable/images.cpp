#include "runtime/portable/lanes.hpp"
#include "tree/periodic/any_images.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) \
  template void search_images(const Device&, const ImageArguments<Scalar>&);
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail
