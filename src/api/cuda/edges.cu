#include "api/edges/api_impl.hpp"
#include "grid/cuda/rows.hpp"
#include "runtime/cuda/lanes.cuh"
#include "runtime/cuda/launch.cuh"

namespace plesio::detail::pairs {

template void search_edges(const CudaDevice&, const EdgeRequest&, const ReserveEdges&);

}  // namespace plesio::detail::pairs
