// The native kernels. They do what those in portable/rows.hpp do.
#pragma once

#include "grid/rows.hpp"
#include "runtime/cuda/device.hpp"

namespace plesio::detail::pairs {

void count_rows(const CudaDevice& device, const AnySortedParticles& any, const RowJob& job);
void fill_rows(const CudaDevice& device, const AnySortedParticles& any, const RowJob& job);
void sort_rows(const CudaDevice& device, const Rows& rows);

}  // namespace plesio::detail::pairs
