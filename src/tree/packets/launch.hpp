// Launches packets whose lanes keep their best in registers. Each K is compiled in a file of its
// own.
#pragma once

#include "tree/packets/batched_top_k.hpp"
#include "tree/packets/tiles.hpp"
#include "tree/packets/tree_leaves.hpp"
#include "tree/packets/wide_leaves.hpp"

namespace plesio::detail {

/// The native path has an overload of its own.
template <class Device, class Kernel>
void launch_packets(const Device& device, const char* label, const Kernel& kernel) {
  launch_lanes(device, label, kernel, kernel.workers(device.traits()));
}

template <class Source, int K, class Device, class Scalar>
void launch_batched(const Device& device, const char* label,
                    const KernelArguments<Scalar>& arguments) {
  using Collector = BatchedTopK<typename Device::Lanes, Scalar, K, Source>;
  launch_packets(device, label, SearchPackets<Device, Scalar, Source, Collector>{arguments, {}});
}

/// By the tree if there is one, else by brute force.
template <int K, class Device, class Scalar>
void search_in_registers(const Device& device, const KernelArguments<Scalar>& arguments) {
  using Lanes = typename Device::Lanes;
  if (arguments.tree.points != nullptr) {
    launch_batched<TreeLeaves<Lanes, Scalar>, K>(device, "plesio::search_tree", arguments);
  } else {
    launch_batched<CloudTiles<Lanes, Scalar, L2>, K>(device, "plesio::scan_points", arguments);
  }
}

template <int K, class Device, class Scalar>
void search_under_other_norm(const Device& device, const KernelArguments<Scalar>& arguments) {
  using Lanes = typename Device::Lanes;
  (arguments.search.metric.norm == Norm::l1
       ? launch_batched<TreeLeaves<Lanes, Scalar, L1>, K, Device, Scalar>
       : launch_batched<TreeLeaves<Lanes, Scalar, LInf>, K, Device, Scalar>)(device,
                                                                             "plesio::search_tree",
                                                                             arguments);
}

template <int K, class Device, class Scalar>
void search_wide_in_registers(const Device& device, const KernelArguments<Scalar>& arguments) {
  launch_batched<WideLeaves<typename Device::Lanes, Scalar>, K>(device, "plesio::search_wide_tree",
                                                                arguments);
}

}  // namespace plesio::detail
