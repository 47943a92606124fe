#pragma once

#include <cstdint>

#include "support/harness.hpp"

namespace plesio::perf {

/// Faiss's IndexFlatL2 on packed rows.
Measurement measure_faiss(const float* vectors, std::int64_t count, const float* queries,
                          std::int64_t query_count, int dimensions, int k, int threads);

/// Both native GEMV kernels beside cuBLAS.
void add_gemv_benchmarks();

}  // namespace plesio::perf
