// Which points of a leaf may be within each lane's bound. The highest bit of a mask is the leaf's
// first point. A filter may pass too much, never too little.
#pragma once

#include "core/cuda/warp.cuh"
#include "points/cuda/tile_rows.cuh"

namespace plesio::detail {

template <class Scalar>
union alignas(16) LeafStorage {
  /// Each lane gives its own point of the leaf.
  __device__ __forceinline__ TileRows<Scalar> stage_rows(const Point<Scalar>& p) {
    __syncwarp();
    rows[0][lane_id()] = p.x;
    rows[1][lane_id()] = p.y;
    rows[2][lane_id()] = p.z;
    __syncwarp();
    return {rows[0], rows[1], rows[2]};
  }

  Scalar rows[3][fanout];
  float4 columns[fanout];
};

template <class Scalar>
class LeafFilter {
 public:
  __device__ LeafFilter(const Point<Scalar>& query, LeafStorage<Scalar>& storage)
      : query_(query), storage_(storage) {}

  __device__ __forceinline__ uint32_t operator()(const Point<Scalar>& p, const Box<Scalar>& /*box*/,
                                                 Scalar bound) const {
    return storage_.stage_rows(p).filter(query_, bound);
  }

 private:
  const Point<Scalar>& query_;
  LeafStorage<Scalar>& storage_;
};

#if __CUDA_ARCH__ >= 800
/// On tensor cores, all 1,024 pairs take a third of the instructions. With the leaf's center as the
/// origin, a pair passes if (q, 1) · (-2p, |p|²) + |q|² - bound is negative.
///
/// Operands lose up to 2⁻¹⁰ as tf32, which moves that sum by at most 2⁻¹⁰ (4 |q| |p| + |p|²), or
/// 2⁻¹⁰ (2 |q|² + 3 |p|²). Shrinking both squares by 2⁻⁸ outweighs this and all float roundings.
template <>
class LeafFilter<float> {
 public:
  /// The four lanes of a quad share four matrix rows, their own queries, and each holds one column.
  __device__ LeafFilter(const Point<float>& query, LeafStorage<float>& storage)
      : query_(query), storage_(storage) {
#pragma unroll
    for (int i = 0; i < quad; ++i) {
      quad_queries_[i] =
          column_of({from_quad(query.x, i), from_quad(query.y, i), from_quad(query.z, i)}, 1);
    }
  }

  __device__ __forceinline__ uint32_t operator()(const Point<float>& p, const Box<float>& box,
                                                 float bound) const {
    const Point<float> center = box.center();
    stage_points(p, center);
    const float query_square = shrunk_square(query_, center);
    const float start = query_square - fmaf(bound, 1 + 0x1p-16F, 0x1p-118F);
    const float origin = column_of(center, 0);
    float points[quad];
#pragma unroll
    for (int j = 0; j < quad; ++j) {
      points[j] = reinterpret_cast<const float*>(storage_.columns)[j * warp_size + lane_id()];
    }

    uint32_t signs = 0;  // A byte per query of the quad, for this lane's 8 points.
#pragma unroll
    for (int i = 0; i < quad; i += 2) {
      const float2 queries{quad_queries_[i] - origin, quad_queries_[i + 1] - origin};
      const float2 starts{from_quad(start, i), from_quad(start, i + 1)};
      float4 sums[quad];
#pragma unroll
      for (int j = 0; j < quad; ++j) sums[j] = multiply_add(queries, points[j], starts);
#pragma unroll
      for (const float4& sum : sums) signs = shift_in(shift_in(signs, sum.x), sum.y);
#pragma unroll
      for (const float4& sum : sums) signs = shift_in(shift_in(signs, sum.z), sum.w);
    }
    const uint32_t mask = transpose_bytes(signs);
    // Nearer than this, a square overflows only where the distance does.
    return query_square < 0x1p100F ? mask : all_lanes;
  }

 private:
  static constexpr int quad = 4;

  __device__ __forceinline__ static float from_quad(float value, int i) {
    return __shfl_sync(all_lanes, value, i, quad);
  }

  __device__ __forceinline__ static float column_of(const Point<float>& p, float fourth) {
    const int column = lane_id() % quad;
    return column < 2 ? (column == 0 ? p.x : p.y) : (column == 2 ? p.z : fourth);
  }

  __device__ __forceinline__ static float shrunk_square(const Point<float>& p,
                                                        const Point<float>& center) {
    constexpr float shrink = 1 - 0x1p-9F;
    const float x = (p.x - center.x) * shrink;
    const float y = (p.y - center.y) * shrink;
    const float z = (p.z - center.z) * shrink;
    return fmaf(x, x, fmaf(y, y, z * z));
  }

  /// Point 8 t + 2 j + e is column 2 t + e of product j, so that lane t gets 8 consecutive points.
  __device__ __forceinline__ void stage_points(const Point<float>& p,
                                               const Point<float>& center) const {
    const int lane = lane_id();
    __syncwarp();
    storage_.columns[(lane & 6) * 4 + lane / 8 * 2 + lane % 2] = {
        -2 * (p.x - center.x), -2 * (p.y - center.y), -2 * (p.z - center.z),
        shrunk_square(p, center)};
    __syncwarp();
  }

  /// Two rows by two columns of a 16 x 4 by 4 x 8 product, plus a constant per row.
  __device__ __forceinline__ static float4 multiply_add(float2 a, float b, float2 c) {
    float4 d;
    asm volatile(
        "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %7, %8, %8};"
        : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)
        : "r"(__float_as_uint(a.x)), "r"(__float_as_uint(a.y)), "r"(__float_as_uint(b)), "f"(c.x),
          "f"(c.y));
    return d;
  }

  __device__ __forceinline__ static uint32_t shift_in(uint32_t signs, float value) {
    return __funnelshift_l(__float_as_uint(value), signs, 1);
  }

  /// Byte i of lane t becomes byte t of lane i, in each quad; bytes count from the highest.
  __device__ __forceinline__ static uint32_t transpose_bytes(uint32_t word) {
    word = __byte_perm(word, __shfl_xor_sync(all_lanes, word, 2),
                       (lane_id() & 2) == 0 ? 0x3276 : 0x5410);
    return __byte_perm(word, __shfl_xor_sync(all_lanes, word, 1),
                       (lane_id() & 1) == 0 ? 0x3715 : 0x6240);
  }

  const Point<float>& query_;
  LeafStorage<float>& storage_;
  float quad_queries_[quad];
};
#endif

}  // namespace plesio::detail
