// Launches native farthest point sampling.
#pragma once

#include "runtime/cuda/launch.cuh"
#include "runtime/scratch.hpp"
#include "tree/cuda/sample_clouds.cuh"

namespace plesio::detail {

template <class Scalar>
class Sampler<CudaDevice, Scalar> {
 public:
  Sampler(const CudaDevice& device, const CloudShape& shape)
      : device_(device),
        shape_(shape),
        plan_(plan_native_groups(device.traits(), shape, most_held<Scalar>,
                                 cluster_blocks(device))) {}

  bool needs_columns() const {
    return shape_.cloud_rows > plan_.blocks * plan_.threads * plan_.held;
  }

  void carve(Carver& carver) {
    boards_ = carver.take<Board<Scalar>>(plan_.venue == Venue::grid ? plan_.groups : 0);
  }

  void run(const SamplingJob<Scalar>& job) const {
    cudaLaunchAttribute attribute{};
    if (plan_.venue == Venue::cluster) {
      attribute.id = cudaLaunchAttributeClusterDimension;
      attribute.val.clusterDim = {static_cast<unsigned>(plan_.blocks), 1, 1};
    } else if (plan_.venue == Venue::grid) {
      attribute.id = cudaLaunchAttributeCooperative;
      attribute.val.cooperative = 1;
      device_.clear(boards_, plan_.groups * sizeof(Board<Scalar>));
    }
    const cudaLaunchConfig_t config{.gridDim = dim3(plan_.groups * plan_.blocks),
                                    .blockDim = dim3(plan_.threads),
                                    .dynamicSmemBytes = 0,
                                    .stream = device_.stream(),
                                    .attrs = &attribute,
                                    .numAttrs = plan_.venue == Venue::block ? 0U : 1U};
    device_.check(cudaLaunchKernelEx(&config, kernel(), job, plan_, boards_),
                  "plesio::sample_clouds");
  }

 private:
  /// How many of the largest blocks fit in a cluster, which on a part of a GPU may be few. Clusters
  /// take a build for compute capability 9.0, and not only a GPU that has it.
  static int cluster_blocks(const CudaDevice& device) {
    thread_local int asked_ordinal = -1;
    thread_local int blocks = 1;
    if (asked_ordinal == device.ordinal()) return blocks;
    const auto largest_kernel = sample_clouds<Scalar, most_held<Scalar>>;
    cudaFuncAttributes attributes{};
    device.check(cudaFuncGetAttributes(&attributes, largest_kernel),
                 "reading a kernel's properties");
    int fitting = 1;
    if (attributes.ptxVersion >= 90) {
      const cudaLaunchConfig_t config{.gridDim = dim3(most_cluster_blocks),
                                      .blockDim = dim3(most_group_threads)};
      device.check(cudaOccupancyMaxPotentialClusterSize(&fitting, largest_kernel, &config),
                   "asking for the size of a cluster");
    }
    asked_ordinal = device.ordinal();
    return blocks = clamp(fitting, 1, most_cluster_blocks);
  }

  template <int Held = most_held<Scalar>>
  auto kernel() const {
    if constexpr (Held < least_held) {
      return sample_clouds<Scalar, 0>;
    } else {
      return plan_.held == Held ? sample_clouds<Scalar, Held> : kernel<Held / 2>();
    }
  }

  const CudaDevice& device_;
  CloudShape shape_;
  GroupPlan plan_;
  Board<Scalar>* boards_ = nullptr;
};

}  // namespace plesio::detail
