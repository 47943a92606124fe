#include "runtime/cuda/atomics.cuh"
#include "runtime/cuda/lanes.cuh"
#include "tree/launch.hpp"

namespace plesio::detail {

template void search_tree(const CudaDevice&, const KernelArguments<float>&);
template void search_tree(const CudaDevice&, const KernelArguments<double>&);
template void scan_points(const CudaDevice&, const KernelArguments<float>&);
template void scan_points(const CudaDevice&, const KernelArguments<double>&);

}  // namespace plesio::detail
