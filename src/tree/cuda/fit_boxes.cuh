// A warp per node, so that neighboring lanes read neighboring children.
#pragma once

#include <plesio/detail/lanes/warp.hpp>
#include "runtime/cuda/launch.cuh"
#include "tree/build.hpp"

namespace plesio::detail {

template <class Scalar>
struct FitBoxesByWarps : FitBoxes<Scalar> {
  static_assert(fanout == warp_size);

  __device__ __forceinline__ void operator()(int64_t item) const {
    const Box<Scalar> box =
        join_boxes(WarpLanes{}, [&](int) { return this->child(static_cast<int32_t>(item)); });
    if (lane_id() == 0) this->tree.box(this->level, static_cast<int32_t>(item / fanout)) = box;
  }
};

template <class Scalar>
void fit_level(const CudaDevice& device, const FitBoxes<Scalar>& step) {
  device.for_each("plesio::fit_boxes", int64_t{nodes_over(step.children)} * fanout,
                  FitBoxesByWarps<Scalar>{step});
}

}  // namespace plesio::detail
