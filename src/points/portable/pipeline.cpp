#include "core/portable/device.hpp"
#include "points/pipeline_steps.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE(Space)                         \
  template struct Pipeline<PortableDevice<Space>, float>; \
  template struct Pipeline<PortableDevice<Space>, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
