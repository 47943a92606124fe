#include "api/pairs/api_impl.hpp"
#include "api/pairs/table_impl.hpp"
#include "grid/portable/rows.hpp"
#include "runtime/portable/lanes.hpp"

namespace plesio::detail::pairs {

#define PLESIO_INSTANTIATE(Space)                 \
  template struct PairApi<PortableDevice<Space>>; \
  template void write_table(const PortableDevice<Space>&, const TableRequest&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::pairs
