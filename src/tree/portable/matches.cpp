#include "runtime/portable/lanes.hpp"
#include "tree/match_kernels.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) template struct MatchKernels<Device, Scalar>;
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail
