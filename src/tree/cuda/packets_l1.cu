#include "tree/cuda/packets.cuh"

namespace plesio::detail {

/// It has fewer sizes of K, which saves compile time.
template <class Device, class Scalar>
void scan_l1_in_registers(const Device& device, const KernelArguments<Scalar>& arguments) {
  using Source = CloudTiles<WarpLanes, Scalar, L1>;
  const int32_t kept = arguments.search.kept;
  (kept <= 1    ? launch_batched<Source, 1, Device, Scalar>
   : kept <= 16 ? launch_batched<Source, 16, Device, Scalar>
                : launch_batched<Source, most_kept_under_l1, Device, Scalar>)(device,
                                                                              "plesio::scan_points",
                                                                              arguments);
}

template void scan_l1_in_registers(const CudaDevice&, const KernelArguments<float>&);
template void scan_l1_in_registers(const CudaDevice&, const KernelArguments<double>&);

}  // namespace plesio::detail
