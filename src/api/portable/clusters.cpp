#include "api/clusters/bin_impl.hpp"
#include "api/clusters/condense_impl.hpp"
#include "api/clusters/link_impl.hpp"
#include "runtime/portable/device.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) template struct ClusterApi<Device, Scalar>;
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail
