#include "vectors/flat_steps.hpp"
#include "vectors/portable/support.hpp"

namespace plesio::detail::vectors {

#define PLESIO_INSTANTIATE(Space) PLESIO_INSTANTIATE_FLAT(PortableDevice<Space>)
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::vectors
