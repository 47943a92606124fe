// A CPU's kernels that count and fill rows.
#pragma once

#include "grid/rows.hpp"
#include "runtime/simd/host.hpp"

namespace plesio::detail::pairs {

void count_rows_by_simd(const SimdHost& host, const AnySortedParticles& any, const RowJob& job);
void fill_rows_by_simd(const SimdHost& host, const AnySortedParticles& any, const RowJob& job);

}  // namespace plesio::detail::pairs
