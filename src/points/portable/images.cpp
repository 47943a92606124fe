#include "core/portable/lanes.hpp"
#include "points/periodic/image_search.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE(Space)                                                    \
  template void search_images(const PortableDevice<Space>&, const ImageJob<float>&); \
  template void search_images(const PortableDevice<Space>&, const ImageJob<double>&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
