#include "api/vectors/api_impl.hpp"
#include "runtime/portable/device.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE(Space) PLESIO_INSTANTIATE_VECTOR_APIS(PortableDevice<Space>)
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
