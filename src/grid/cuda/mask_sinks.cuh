// The sinks of a WarpSearch. All lanes call every member together.
#pragma once

#include "grid/cuda/tensor_filter.cuh"
#include "grid/tuning.hpp"
#include "runtime/cuda/streaming.cuh"

namespace plesio::detail::pairs {

using BlockMasks = uint32_t[TensorFilter::words];

class MaskCounter {
 public:
  struct alignas(16) Storage {
    int32_t indices[TensorFilter::block];
  };

  __device__ __forceinline__ explicit MaskCounter(Storage& storage) : storage_(storage) {}

  __device__ __forceinline__ int32_t* indices() const { return storage_.indices; }

  __device__ __forceinline__ void take(const BlockMasks& masks) {
#pragma unroll
    for (const uint32_t mask : masks) count_ += __popc(mask);
  }

  __device__ __forceinline__ int32_t finish() const {
    return count_;
  }

 private:
  Storage& storage_;
  int32_t count_ = 0;
};

/// Writes each lane's contiguous row. Any one block has many pairs of some lanes and few of others,
/// so masks wait until there are several blocks. Each lane then reads its own, one pair a step, and
/// the warp stores them row by row.
class MaskWriter {
  static constexpr int most_blocks = 4;
  static constexpr int most_candidates = most_blocks * TensorFilter::block;

  /// A mask with pairs, and the candidate that its lowest bit stands for. Candidates go by their
  /// offsets in bytes.
  struct alignas(8) Word {
    uint32_t bits;
    uint32_t last;
  };

  /// Goes through one lane's words, and repeats the last. It holds addresses in the shared window,
  /// since pointers would take more instructions.
  struct Reader {
    __device__ __forceinline__ uint32_t next() {
      if (current.bits == 0) {
        asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];"
                     : "=r"(current.bits), "=r"(current.last)
                     : "r"(word)
                     : "memory");
        word = __viaddmin_u32(word, warp_size * sizeof(Word), last_word);
      }
      const int bit = highest_bit(current.bits);
      current.bits ^= 1U << bit;
      return current.last - bit * uint32_t{sizeof(int32_t)};
    }

    uint32_t word;
    uint32_t last_word;
    Word current = {0, 0};
  };

 public:
  struct alignas(16) Storage {
    /// A lane's words end with one for the padding, which is the last of the indices.
    Word words[most_blocks * TensorFilter::words + 1][warp_size];
    int32_t indices[most_candidates + 1];
  };

  /// The next 32 entries of each row. It is in use only during a call.
  struct Tile {
    ushort2 candidates[warp_size][warp_size / 2 + 1];
    ulonglong2 targets[warp_size];  // Where they go, and how many are left.
  };

  __device__ __forceinline__ MaskWriter(const Slot& slot, Storage& storage, Tile& tile)
      : row_(slot.indices), room_(slot.room), storage_(storage), tile_(tile) {
    if (lane_id() == 0) storage.indices[most_candidates] = -1;
  }

  __device__ __forceinline__ int32_t* indices() const { return storage_.indices + held_; }

  __device__ __forceinline__ void take(const BlockMasks& masks) {
#pragma unroll
    for (const uint32_t mask : masks) {
      held_ += warp_size;
      storage_.words[words_][lane_id()] = word_of(mask, held_ - 1);
      words_ += mask != 0;
      count_ += __popc(mask);
    }
    if (held_ == most_candidates) flush(false);
  }

  /// Ends the room with the last sector of an aligned row. One written in part is first read.
  __device__ __forceinline__ void give_up_spare_sectors() {
    constexpr int32_t sector = tuning::row_alignment;
    room_ = smaller(room_, (count_ + sector - 1) & -sector);
  }

  /// Returns the length of the row, and fills the rest of its room if it `pads`.
  __device__ __forceinline__ int32_t finish(bool pads) {
    if (any_lane(pads || held_ != 0)) flush(pads);
    return count_;
  }

 private:
  __device__ __forceinline__ static Word word_of(uint32_t bits, uint32_t last) {
    return {bits, last * uint32_t{sizeof(int32_t)}};
  }

  __device__ __forceinline__ void flush(bool pads) {
    const int32_t size = (pads ? room_ : smaller(count_, room_)) - written_;
    storage_.words[words_][lane_id()] = word_of(1, most_candidates);
    Reader reader{shared_address(&storage_.words[0][lane_id()]),
                  shared_address(&storage_.words[words_][lane_id()])};
    for (int32_t most = warp_max(size), done = 0; done < most;
         done += smaller(most - done, warp_size)) {
      __syncwarp();
      tile_.targets[lane_id()] = {reinterpret_cast<uintptr_t>(row_ + written_ + done),
                                  static_cast<uint32_t>(size - done)};
#pragma unroll
      for (int k = 0; k < warp_size && (k % 8 != 0 || k < most - done); k += 2) {
        const uint32_t first = reader.next();
        tile_.candidates[lane_id()][k / 2] = bit_cast<ushort2>(first + (reader.next() << 16));
      }
      __syncwarp();
      store_tile();
    }
    __syncwarp();
    written_ += size;
    held_ = words_ = 0;
  }

  __device__ __forceinline__ void store_tile() const {
    constexpr int together = 8;
    const auto* indices = reinterpret_cast<const std::byte*>(storage_.indices);
#pragma unroll 2
    for (int first = 0; first < warp_size; first += together) {
      int32_t* places[together];
      int32_t entries[together];
      bool is_wanted[together];
#pragma unroll
      for (int k = 0; k < together; ++k) {
        const ulonglong2 target = tile_.targets[first + k];
        places[k] = reinterpret_cast<int32_t*>(target.x) + lane_id();
        is_wanted[k] = lane_id() < static_cast<int32_t>(target.y);
        entries[k] = reinterpret_cast<const uint16_t*>(tile_.candidates[first + k])[lane_id()];
        if (is_wanted[k]) entries[k] = *reinterpret_cast<const int32_t*>(indices + entries[k]);
      }
#pragma unroll
      for (int k = 0; k < together; ++k) {
        if (is_wanted[k]) store_past_cache(places[k], entries[k]);
      }
    }
  }

  int32_t* row_;
  int32_t room_;
  Storage& storage_;
  Tile& tile_;
  int32_t count_ = 0;
  int32_t written_ = 0;
  int words_ = 0;
  int held_ = 0;  // Candidates.
};

}  // namespace plesio::detail::pairs
