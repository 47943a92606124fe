// The kernels in which a warp searches for 32 consecutive particles of a plain system. They mark
// the particles that they leave out in `RowJob::left_behind`.
#pragma once

#include "grid/rows.hpp"
#include "runtime/cuda/device.hpp"

namespace plesio::detail::pairs {

void count_by_warps(const CudaDevice& device, const SortedParticles<float>& sorted,
                    const RowJob& job);
void fill_by_warps(const CudaDevice& device, const SortedParticles<float>& sorted,
                   const RowJob& job);

}  // namespace plesio::detail::pairs
