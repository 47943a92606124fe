// Tests the 32 particles of a segment against a block of 128 candidates, on tensor cores.
//
// Positions are taken from the segment's center and scaled so that the cutoff is r = 1/2. For a
// particle q and a candidate u, the product gives d² - r² as |u|² - 2 q·u + (|q|² - r²), with each
// factor split into two halves.
//
// The terms' magnitudes add up to at most S = (|q| + |u|)² + r². In units of 2⁻²⁴ S, the splits err
// by 16, subnormal halves by 3, the norms by 7 and the positions by 9. Summing errs by 60, if each
// of its 15 steps is off by twice what truncation would lose. Pairs within 2⁻¹⁷ S of the cutoff,
// besides the margin of the sites themselves, are left to the exact test.
#pragma once

#include <cuda_fp16.h>

#include "grid/cuda/pencil_segment.cuh"
#include "runtime/cuda/mma.cuh"

namespace plesio::detail::pairs {

/// All lanes call `take_particles`, `test` and `settle` together.
class TensorFilter {
 public:
  static constexpr int words = 4;
  static constexpr int block = words * warp_size;

  struct Storage {
    /// Each word's candidates start two lines after the last's end, to be in other memory banks.
    float4 candidates[block + 2 * words];
    union {
      float4 particles[warp_size];
      /// By word and particle. The first candidate is the highest bit.
      uint32_t masks[words][warp_size];
    };
  };

  __device__ __forceinline__ TensorFilter(const SortedParticles<float>& sorted,
                                          const PencilSegment& segment, Storage& storage)
      : storage_(storage),
        scale_(reach / sorted.cutoff),
        half_sides_(scaled(segment.half_sides())) {
    const float magnitude = square(2 * std::sqrt(norm(half_sides_)) + reach) + square(reach);
    const Grid<float>& grid = sorted.first_grid;
    const float margin = grid.margin * (2 * sorted.cutoff + grid.bin_margin);
    band_ = margin * scale_ * scale_ + 0x1p-17F * magnitude;
  }

  /// False for a segment so long, or a cutoff so short, that many pairs would be in doubt. It
  /// also keeps the norms within the range of a half, and rules out a cutoff of zero.
  __device__ __forceinline__ bool is_sharp() const { return band_ < 0x1p-9F; }

  __device__ __forceinline__ Vector3<float> scaled(const Vector3<float>& v) const {
    return {product(v.x, scale_), product(v.y, scale_), product(v.z, scale_)};
  }

  /// Whether a scaled candidate is within reach of the segment's box.
  __device__ __forceinline__ bool reaches(const Vector3<float>& u) const {
    const auto gap = [](float x, float half_side) { return __saturatef(fabs(x) - half_side); };
    return norm({gap(u.x, half_sides_.x), gap(u.y, half_sides_.y), gap(u.z, half_sides_.z)}) <=
           square(reach) + band_;
  }

  /// Takes each lane's scaled particle. Sums are raised by the band, so pairs in no doubt are
  /// negative.
  __device__ __forceinline__ void take_particles(const Vector3<float>& q, bool is_member) {
    __syncwarp();
    storage_.particles[lane_id()] =
        is_member ? float4{-2 * q.x, -2 * q.y, -2 * q.z, norm(q) + (band_ - square(reach))}
                  : float4{0, 0, 0, 1};
    __syncwarp();
#pragma unroll
    for (int m = 0; m < 4; ++m) {
      const uint32_t halves =
          split((&storage_.particles[particle_of(lane_id(), m)].x)[lane_id() % 4]);
      factors_[m / 2][m % 2] = holds_norms() ? ones : __byte_perm(halves, 0, 0x1010);
      factors_[m / 2][m % 2 + 2] = holds_norms() ? halves : __byte_perm(halves, 0, 0x3232);
    }
    __syncwarp();
  }

  __device__ __forceinline__ void stage(int slot, const Vector3<float>& u) const {
    line(slot) = {u.x, u.y, u.z, norm(u)};
  }

  __device__ __forceinline__ void stage_nothing(int slot) const {
    line(slot) = {0, 0, 0, 1};
  }

  /// Sets the masks where `veto(bits of the sum, m, slot)` is negative. Returns this lane's doubts.
  template <class Veto>
  __device__ __forceinline__ uint32_t test(const Veto& veto) const {
    // A lane gets two columns of each product. They are dealt so that it ends up with one word.
    const int word = lane_id() % 4;
    const int column = lane_id() % 8;
    const float4* lines = &line(column / 2 * warp_size) + column % 2 + lane_id() / 8 * 2;
    uint32_t masks[4] = {};
    uint32_t least[4] = {~0U, ~0U, ~0U, ~0U};
    __syncwarp();
#pragma unroll
    for (int first = 0; first < warp_size; first += 8) {
      uint32_t candidates[4];
      load_matrices(candidates, lines + first);
#pragma unroll
      for (int step = 0; step < 8; ++step) {
        const int m = step % 2 * 2;
        const uint32_t halves = split(__uint_as_float(candidates[step / 2]));
        float sums[4] = {};
        add_product(sums, factors_[m / 2], halves, holds_norms() ? ones : halves);
#pragma unroll
        for (int k = 0; k < 4; ++k) {
          const int slot = word * warp_size + first + step / 2 * 2 + k % 2;
          const int32_t sum = veto(__float_as_int(sums[k]), m + k / 2, slot);
          masks[m + k / 2] = append_sign(masks[m + k / 2], __int_as_float(sum));
          least[m + k / 2] = smaller(least[m + k / 2], __float_as_uint(sums[k]));
        }
      }
    }
    uint32_t doubts = 0;
#pragma unroll
    for (int m = 0; m < 4; ++m) {
      storage_.masks[word][particle_of(lane_id(), m)] = masks[m];
      doubts |= static_cast<uint32_t>(least[m] <= __float_as_uint(2 * band_)) << m;
    }
    __syncwarp();
    return doubts;
  }

  /// Replaces each word in doubt by `settle(particle, word)`, which has a bit for each lane.
  template <class Settle>
  __device__ __forceinline__ void settle(uint32_t doubts, const Settle& settle) const {
    for (uint32_t lanes = ballot(doubts != 0); lanes != 0; lanes = ballot(doubts != 0)) {
      const int lane = highest_bit(lanes);
      const int m = highest_bit(from_lane(doubts, lane));
      if (lane_id() == lane) doubts ^= 1U << m;
      const uint32_t pairs = __brev(settle(particle_of(lane, m), lane % 4));
      if (lane_id() == 0) storage_.masks[lane % 4][particle_of(lane, m)] = pairs;
    }
    __syncwarp();
  }

  /// The m-th of the four particles whose sums a lane gets.
  __device__ __forceinline__ static int particle_of(int lane, int m) {
    return lane / 4 + 8 * m;
  }

 private:
  static constexpr float reach = 0.5F;
  static constexpr uint32_t ones = 0x3c003c00;  // Two halves.

  /// Of each four lanes, three multiply the halves of a coordinate, and one adds those of the
  /// norms.
  __device__ __forceinline__ static bool holds_norms() {
    return lane_id() % 4 == 3;
  }

  __device__ __forceinline__ static float norm(const Vector3<float>& v) {
    return fmaf(v.x, v.x, fmaf(v.y, v.y, v.z * v.z));
  }

  /// The leading 11 bits of a number, and the rest.
  __device__ __forceinline__ static uint32_t split(float value) {
    const float head = __uint_as_float(__float_as_uint(value) & 0xffffe000);
    return bit_cast<uint32_t>(static_cast<__half2_raw>(__floats2half2_rn(head, value - head)));
  }

  __device__ __forceinline__ float4& line(uint32_t slot) const {
    return storage_.candidates[slot + slot / warp_size * 2];
  }

  Storage& storage_;
  float scale_;
  Vector3<float> half_sides_;
  float band_;
  uint32_t factors_[2][4];
};

}  // namespace plesio::detail::pairs
