#include "tree/cuda/packets.cuh"

namespace plesio::detail {

template void search_wide_in_registers<64>(const CudaDevice&, const KernelArguments<float>&);
template void search_wide_in_registers<64>(const CudaDevice&, const KernelArguments<double>&);

}  // namespace plesio::detail
