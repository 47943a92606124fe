#include "tree/cuda/packets.cuh"

namespace plesio::detail {

template void search_in_registers<48>(const CudaDevice&, const KernelArguments<float>&);
template void search_in_registers<48>(const CudaDevice&, const KernelArguments<double>&);

}  // namespace plesio::detail
