#include "points/cuda/packets.cuh"

namespace plesio::detail {

template void launch_packets<float, 8>(const CudaDevice&, const Job<float>&);
template void launch_packets<double, 8>(const CudaDevice&, const Job<double>&);

}  // namespace plesio::detail
