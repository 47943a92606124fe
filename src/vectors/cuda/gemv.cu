// Picks the native GEMV's kernel and launch by the matrix's shape.
#include "runtime/errors.hpp"
#include "vectors/cuda/gemv_kernels.cuh"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {
namespace {

/// The largest b from `low` to `high` with 2^b <= value, or else `low`.
int bits_within(int64_t value, int low, int high) {
  return clamp(bit_width(static_cast<uint64_t>(value)) - 1, low, high);
}

template <int Width, class T>
void multiply_rows(const CudaDevice& device, const Gemv<T>& g) {
  constexpr int loads = tuning::gemv_round / Width;
  const int rounds = g.rows * g.columns < tuning::gemv_elements_for_two_rounds ? 1 : 2;
  const int lane_bits = bits_within(g.columns / (tuning::gemv_round * rounds), 0, 9);
  const int threads = larger(tuning::gemv_threads, 1 << lane_bits);
  const bool is_long = g.columns > steps_per_stretch * Width << lane_bits;
  launch_gemv(
      device,
      is_long ? gemv_rows_kernel<T, Width, loads, true> : gemv_rows_kernel<T, Width, loads, false>,
      g, divide_up(g.rows, threads >> lane_bits), threads, lane_bits);
}

template <int Width, class T>
void multiply_columns(const CudaDevice& device, const Gemv<T>& g) {
  // Narrower strips give more blocks, but below a cache line of each column they load more slowly.
  const int sector_bits = bits_within(32 / (Width * sizeof(T)), 0, 5);
  const int line_bits = bits_within(128 / (Width * sizeof(T)), 0, 5);
  const int64_t loads = g.rows / Width;
  const int lane_bits =
      larger(bits_within(loads / tuning::gemv_fewest_strips, sector_bits, line_bits),
             bits_within(loads / device.traits().processors, 0, 5));
  const int thread_bits = bits_within((g.columns << lane_bits) / 4, 7, 9);
  const bool is_long = g.columns > steps_per_stretch << (thread_bits - lane_bits);
  launch_gemv(
      device,
      is_long ? gemv_columns_kernel<T, Width, 8, true> : gemv_columns_kernel<T, Width, 8, false>, g,
      divide_up(g.rows, Width << lane_bits), 1 << thread_bits, lane_bits);
}

template <class T>
void multiply(const CudaDevice& device, const Gemv<T>& g, GemvKernel kernel) {
  using Four = Pack<T, 4>;
  if (g.columns == 0) return multiply_rows<1>(device, g);  // Only scales y.
  const bool by_rows = g.rows == 1 || (g.columns > 1 && g.column_stride <= g.row_stride);
  const bool fits_four =
      by_rows ? g.column_stride == 1 && g.x_stride == 1 && Four::fits(g.x, 0) &&
                    Four::fits(g.a, g.rows == 1 ? 0 : g.row_stride)
              : g.row_stride == 1 && Four::fits(g.a, g.columns > 1 ? g.column_stride : 0);
  if (kernel == GemvKernel::four_wide && !fits_four) {
    fail(device.traits().call, "kernel four_wide needs contiguous ",
         by_rows ? "rows and x" : "columns", " that start at multiples of ", alignof(Four),
         " bytes; leave it automatic");
  }
  const bool four_wide = kernel == GemvKernel::automatic
                             ? fits_four && (by_rows ? g.columns : g.rows) >= 4
                             : kernel == GemvKernel::four_wide;
  if (by_rows) return four_wide ? multiply_rows<4>(device, g) : multiply_rows<1>(device, g);
  return four_wide ? multiply_columns<4>(device, g) : multiply_columns<1>(device, g);
}

}  // namespace

void gemv(const CudaDevice& device, const GemvCall& call) {
  with_values(call, [&](const auto& g) { multiply(device, g, call.kernel); });
}

}  // namespace plesio::detail::vectors
