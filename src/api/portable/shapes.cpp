#include "api/shapes/enclose_impl.hpp"
#include "api/shapes/search_impl.hpp"
#include "api/shapes/store_impl.hpp"
#include "runtime/portable/device.hpp"
#include "runtime/portable/lanes.hpp"

namespace plesio::detail::shapes {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) template struct ShapeApi<Device, Scalar>;
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail::shapes
