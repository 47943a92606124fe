// Both kinds of inverted index are compiled here, since they share the kernels of k-means.
#include "vectors/cuda/support.cuh"
#include "vectors/ivf/updates.hpp"
#include "vectors/ivf_flat/updates.hpp"

namespace plesio::detail::ivf {

template struct Updates<CudaDevice>;
template struct FlatUpdates<CudaDevice>;

}  // namespace plesio::detail::ivf
