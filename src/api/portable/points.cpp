#include "api/points/api_impl.hpp"
#include "runtime/portable/device.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) template struct PointApi<Device, Scalar>;
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail
