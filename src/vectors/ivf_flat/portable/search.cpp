#include "vectors/portable/support.hpp"

#include "vectors/ivf_flat/portable/gpu_matcher.hpp"
#include "vectors/ivf_flat/portable/host_matcher.hpp"

namespace plesio::detail::ivf {

template <class Space, class Value>
using ListMatcherOn = std::conditional_t<is_host_space<Space>, HostListMatcher<Space, Value>,
                                         GpuListMatcher<Space, Value>>;

template <class Space, class Value>
class ListMatcher<PortableDevice<Space>, Value> : public ListMatcherOn<Space, Value> {
 public:
  ListMatcher(Carver& carver, const DeviceTraits& device, const FlatSearch& search,
              const TileShape& shape)
      : ListMatcherOn<Space, Value>(carver, device, search, shape) {}
};

#define PLESIO_INSTANTIATE(Space) \
  template Method search_lists(const PortableDevice<Space>&, const FlatSearch&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::ivf
