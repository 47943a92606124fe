// Defines `launch`. A file that compiles it includes its back end's lanes too.
#pragma once

#include "clusters/kernels.hpp"

namespace plesio::detail::clusters {

template <template <class, class> class Gauge, class Device, class Scalar>
void launch_with(const Device& device, const char* label, const Walk<Scalar>& walk) {
  std::visit(
      [&]<class Own>(const Own& task) {
        const WalkLeaves<Device, Scalar, Gauge, Own> kernel{walk.space, task, walk.leaves,
                                                            walk.is_refused};
        launch_lanes(device, label, kernel, Workers{kernel.items()});
      },
      walk.task);
}

template <class Device, class Scalar>
void launch(const Device& device, const char* label, const Walk<Scalar>& walk) {
  if constexpr (LeadsToSimd<Device>) {
    device.on_simd(label, walk_by_simd, &walk);
  } else if (walk.space.metric.is_wide()) {
    launch_with<WideGauge>(device, label, walk);
  } else if (walk.space.tiling.wraps) {
    launch_with<WrappedGauge>(device, label, walk);
  } else {
    launch_with<NarrowGauge>(device, label, walk);
  }
}

}  // namespace plesio::detail::clusters
