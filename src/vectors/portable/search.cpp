// The portable search measures the pairs whose product of sketches says that they can still beat
// their query's k-th best.
#include "vectors/portable/gpu_matcher.hpp"
#include "vectors/portable/host_matcher.hpp"
#include "vectors/portable/support.hpp"
#include "vectors/search_steps.hpp"

namespace plesio::detail::vectors {

template <class Space, class Value>
using MatcherOn =
    std::conditional_t<is_host_space<Space>, HostMatcher<Space, Value>, GpuMatcher<Space, Value>>;

template <class Space, class Value>
class Matcher<PortableDevice<Space>, Value> : public MatcherOn<Space, Value> {
 public:
  Matcher(Carver& carver, const DeviceTraits& device, const TileShape& shape, bool restricts)
      : MatcherOn<Space, Value>(carver, device, shape, restricts) {}
};

#define PLESIO_INSTANTIATE(Space)                                                \
  template Method search_vectors(const PortableDevice<Space>&, Scratch&, size_t, \
                                 const VectorSearch&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::vectors
