#include "api/pairs/api_impl.hpp"
#include "api/pairs/table_impl.hpp"
#include "grid/cuda/rows.hpp"
#include "runtime/cuda/lanes.cuh"
#include "runtime/cuda/launch.cuh"

namespace plesio::detail::pairs {

template struct PairApi<CudaDevice>;
template void write_table(const CudaDevice&, const TableRequest&);

}  // namespace plesio::detail::pairs
