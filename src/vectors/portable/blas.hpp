// Dense products on the portable back end. Only blas.cpp knows about Kokkos Kernels.
#pragma once

#include "runtime/portable/device.hpp"

namespace plesio::detail::vectors {

/// Products are computed for whole blocks of this many rows by columns.
inline constexpr int product_block_rows = 4;
inline constexpr int product_block_columns = 16;

/// c = a * b for packed row-major matrices: a is rows x depth, and b and c have `stride` columns,
/// of which the first `columns` count. `stride` is a multiple of the block's columns.
struct MatrixProduct {
  const float* a;
  const float* b;
  float* c;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  int64_t stride;
};

/// For a GPU.
template <class Space>
void multiply(const PortableDevice<Space>& device, const MatrixProduct& product);

}  // namespace plesio::detail::vectors
