// Both kinds of inverted index are compiled here, since they share the kernels of k-means.
#include "vectors/ivf/updates.hpp"
#include "vectors/ivf_flat/updates.hpp"
#include "vectors/portable/support.hpp"

namespace plesio::detail::ivf {

#define PLESIO_INSTANTIATE(Space)                 \
  template struct Updates<PortableDevice<Space>>; \
  template struct FlatUpdates<PortableDevice<Space>>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::ivf
