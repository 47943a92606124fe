#include "tree/cuda/packets.cuh"

namespace plesio::detail {

template void search_under_other_norm<16>(const CudaDevice&, const KernelArguments<float>&);
template void search_under_other_norm<16>(const CudaDevice&, const KernelArguments<double>&);

}  // namespace plesio::detail
