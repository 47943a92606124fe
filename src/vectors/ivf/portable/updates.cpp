#include "vectors/portable/support.hpp"

#include "vectors/ivf/updates.hpp"

namespace plesio::detail::ivf {

#define PLESIO_INSTANTIATE(Space) template struct Updates<PortableDevice<Space>>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::ivf
