#include "tree/cuda/packets.cuh"

namespace plesio::detail {

/// It has fewer sizes of K, which saves compile time.
template <class Device, class Scalar>
void scan_under_other_norm(const Device& device, const KernelArguments<Scalar>& arguments) {
  with_norm(arguments.search.metric.norm, [&]<class N>(N) {
    if constexpr (!std::is_same_v<N, L2>) {
      using Source = CloudTiles<WarpLanes, Scalar, N>;
      const int32_t kept = arguments.search.kept;
      const auto launch = kept <= 1 ? launch_batched<Source, 1, Device, Scalar>
                          : kept <= 16
                              ? launch_batched<Source, 16, Device, Scalar>
                              : launch_batched<Source, most_kept_under_other_norms, Device, Scalar>;
      launch(device, "plesio::scan_points", arguments);
    }
  });
}

template void scan_under_other_norm(const CudaDevice&, const KernelArguments<float>&);
template void scan_under_other_norm(const CudaDevice&, const KernelArguments<double>&);

}  // namespace plesio::detail
