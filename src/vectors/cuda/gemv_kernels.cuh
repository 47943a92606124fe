// The native GEMV's kernels. `Width` is how many neighboring elements a thread loads at once: 1
// with any strides, or 4 where they are contiguous and aligned.
#pragma once

#include "vectors/cuda/support.cuh"
#include "vectors/gemv.hpp"

namespace plesio::detail::vectors {

inline constexpr int most_gemv_threads = 512;

/// A small GEMV takes little longer than its launch, so on Hopper it is launched while the kernel
/// before it still runs. This waits until that one has finished and its writes can be seen.
__device__ __forceinline__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

inline constexpr int steps_per_stretch = 128;

/// A sum's error grows with its terms. So `add(first, end, parts)` sums only a stretch of columns,
/// and the stretches are joined by Kahan's method. That nearly doubles a kernel's registers, so
/// rows of one stretch have kernels that are not `Long`.
template <bool Long, class Scalar, int Width, class Add>
__device__ __forceinline__ void sum_in_stretches(int64_t columns, int step, Scalar (&sums)[Width],
                                                 const Add& add) {
  if (!Long) return add(0, columns, sums);
  Scalar excess[Width] = {};
#pragma unroll 1
  for (int64_t first = 0; first < columns; first += steps_per_stretch * step) {
    Scalar parts[Width] = {};
    add(first, smaller(first + steps_per_stretch * step, columns), parts);
    PLESIO_UNROLL
    for (int i = 0; i < Width; ++i) {
      const Scalar part = parts[i] - excess[i];
      const Scalar sum = sums[i] + part;
      excess[i] = is_finite(sum) ? (sum - sums[i]) - part : 0;
      sums[i] = sum;
    }
  }
}

/// For a row-major matrix: 2^lane_bits threads share a row, each with `Loads` loads in flight.
template <class T, int Width, int Loads, bool Long>
__global__ void __launch_bounds__(most_gemv_threads)
    gemv_rows_kernel(const __grid_constant__ Gemv<T> g, int lane_bits) {
  using Scalar = Widened<T>;
  using Elements = Pack<T, Width>;
  __shared__ Scalar warp_sums[most_gemv_threads / warp_size];

  const int lanes = 1 << lane_bits;
  const int lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  const int64_t row = int64_t{blockIdx.x} * (blockDim.x >> lane_bits) + (threadIdx.x >> lane_bits);
  const int64_t columns = row < g.rows ? g.columns : 0;
  const int64_t a_stride = Width == 1 ? g.column_stride : 1;
  const int64_t x_stride = Width == 1 ? g.x_stride : 1;
  const T* a = g.a + row * g.row_stride;
  const int step = lanes * Width;
  await_previous_kernel();

  Scalar sums[Width] = {};
  sum_in_stretches<Long>(columns, step, sums, [&](int64_t first, int64_t end, Scalar* parts) {
    const auto add = [&](const Elements& from_a, const Elements& from_x) {
      PLESIO_UNROLL
      for (int i = 0; i < Width; ++i) parts[i] += widen(from_a.values[i]) * widen(from_x.values[i]);
    };
    int64_t c = first + lane * Width;
#pragma unroll 1
    for (; c + (Loads - 1) * step + Width <= end; c += Loads * step) {
      Elements from_a[Loads];
      Elements from_x[Loads];
      PLESIO_UNROLL
      for (int i = 0; i < Loads; ++i) from_a[i] = Elements::at(a + (c + i * step) * a_stride);
      PLESIO_UNROLL
      for (int i = 0; i < Loads; ++i) from_x[i] = Elements::at(g.x + (c + i * step) * x_stride);
      PLESIO_UNROLL
      for (int i = 0; i < Loads; ++i) add(from_a[i], from_x[i]);
    }
#pragma unroll 1
    for (; c + Width <= end; c += step) {
      add(Elements::at(a + c * a_stride), Elements::at(g.x + c * x_stride));
    }
#pragma unroll 1
    for (; c < end; ++c) parts[0] += widen(a[c * a_stride]) * widen(g.x[c * x_stride]);
  });

  Scalar sum = sums[0];
  PLESIO_UNROLL
  for (int i = 1; i < Width; ++i) sum += sums[i];
  sum = sum_lanes(sum, smaller(lanes, +warp_size));
  if (lanes > warp_size) {
    if (lane_id() == 0) warp_sums[warp_id()] = sum;
    __syncthreads();
    if (lane >= warp_size) return;
    const int warps = lanes / warp_size;
    sum = sum_lanes(warp_sums[warp_id() + (lane & (warps - 1))], warps);
  }
  if (lane == 0 && row < g.rows) g.finish(row, sum);
}

/// For a column-major matrix: 2^lane_bits threads, at most a warp, take a block's rows side by
/// side, and the block's other threads take other columns of the same rows.
template <class T, int Width, int Loads, bool Long>
__global__ void __launch_bounds__(most_gemv_threads)
    gemv_columns_kernel(const __grid_constant__ Gemv<T> g, int lane_bits) {
  using Scalar = Widened<T>;
  __shared__ Scalar warp_sums[most_gemv_threads / warp_size][warp_size * Width];

  const int lanes = 1 << lane_bits;
  const int lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  const int step = static_cast<int>(blockDim.x) >> lane_bits;
  const int64_t first_row = int64_t{blockIdx.x} * lanes * Width;
  const int64_t row = first_row + lane * Width;
  const T* a = g.a + row * g.row_stride;
  await_previous_kernel();

  Scalar sums[Width] = {};
  sum_in_stretches<Long>(g.columns, step, sums, [&](int64_t first, int64_t end, Scalar* parts) {
    const int64_t own = first + (threadIdx.x >> lane_bits);
    if (row + Width <= g.rows) {
#pragma unroll Loads
      for (int64_t c = own; c < end; c += step) {
        const auto from_a = Pack<T, Width>::at(a + c * g.column_stride);
        const Scalar factor = widen(g.x[c * g.x_stride]);
        PLESIO_UNROLL
        for (int i = 0; i < Width; ++i) parts[i] += widen(from_a.values[i]) * factor;
      }
    } else if (row < g.rows) {
      for (int64_t c = own; c < end; c += step) {
        PLESIO_UNROLL
        for (int i = 0; i < Width; ++i) {
          if (row + i < g.rows)
            parts[i] += widen(a[c * g.column_stride + i]) * widen(g.x[c * g.x_stride]);
        }
      }
    }
  });

  PLESIO_UNROLL
  for (int i = 0; i < Width; ++i) {
    for (int distance = lanes; distance < warp_size; distance *= 2) {
      sums[i] += __shfl_xor_sync(all_lanes, sums[i], distance);
    }
    warp_sums[warp_id()][lane_id() * Width + i] = sums[i];
  }
  __syncthreads();
  if (const int mine = threadIdx.x; mine < lanes * Width && first_row + mine < g.rows) {
    Scalar sum = 0;
    for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp) sum += warp_sums[warp][mine];
    g.finish(first_row + mine, sum);
  }
}

template <class T>
void launch_gemv(const CudaDevice& device, void (*kernel)(Gemv<T>, int), const Gemv<T>& g,
                 int64_t blocks, int threads, int lane_bits) {
  constexpr const char* label = "plesio::gemv";
  cudaFuncAttributes compiled;
  device.check(cudaFuncGetAttributes(&compiled, kernel), label);
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(blocks)),
                                  .blockDim = dim3(threads),
                                  .dynamicSmemBytes = 0,
                                  .stream = device.stream(),
                                  .attrs = &early,
                                  // Code for an older architecture would not wait.
                                  .numAttrs = compiled.ptxVersion >= 90 ? 1U : 0U};
  device.check(cudaLaunchKernelEx(&config, kernel, g, lane_bits), label);
}

}  // namespace plesio::detail::vectors
