#include "api/edges/api_impl.hpp"
#include "grid/portable/rows.hpp"
#include "runtime/portable/lanes.hpp"

namespace plesio::detail::pairs {

#define PLESIO_INSTANTIATE(Space) \
  template void search_edges(const PortableDevice<Space>&, const EdgeRequest&, const ReserveEdges&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::pairs
