#pragma once

#include "grid/rows.hpp"
#include "runtime/cuda/async_copy.cuh"

namespace plesio::detail::pairs {

/// Collects a thread's entries in its column of a shared-memory tile, since storing them one by one
/// would cost a memory transaction each. Contiguous rows leave 16 bytes at a time. Columns leave
/// once the warp has finished, when its lanes store entry k of neighboring rows together.
template <int Threads>
class StagedWriter : public SingleLane {
  using Batch = Candidates<false>;
  static constexpr int vector_entries = 4;

 public:
  static constexpr int least_depth = Batch::size + vector_entries;

  /// The tile is the block's dynamic shared memory, `depth` entries for each thread.
  __device__ StagedWriter(const Slot& slot, int depth)
      : slot_(slot),
        first_(first_place()),
        next_(first_),
        fullest_((depth - Batch::size) * entry_bytes) {}

  __device__ __forceinline__ void take(const Batch& batch, Image image) {
    if (slot_.images != nullptr) store_images(batch, image);
#pragma unroll
    for (int k = 0; k < Batch::size; ++k) {
      if (batch.is_pair[k]) append(batch.index[k]);
    }
    // Lanes that flush together share the instructions. Any set of them would be correct.
    if (__any_sync(__activemask(), next_ - first_ > fullest_)) flush(false);
  }

  __device__ __forceinline__ int64_t finish() {
    const int64_t count = written_ + pending();
    flush(true);
    return count;
  }

 private:
  /// Places in the tile are addresses in the shared window, so that appending is one store and one
  /// addition. Given a pointer, the compiler works the address out again for each store.
  static constexpr uint32_t entry_bytes = Threads * sizeof(int32_t);

  __device__ __forceinline__ static uint32_t first_place() {
    extern __shared__ int32_t tile[];
    return shared_address(tile + threadIdx.x);
  }

  __device__ __forceinline__ void append(int32_t index) {
    asm volatile("st.shared.s32 [%0], %1;" ::"r"(next_), "r"(index));
    next_ += entry_bytes;
  }

  __device__ __forceinline__ int32_t staged(int k) const {
    int32_t index;
    asm volatile("ld.shared.s32 %0, [%1];" : "=r"(index) : "r"(first_ + k * entry_bytes));
    return index;
  }

  __device__ __forceinline__ int pending() const {
    return static_cast<int>((next_ - first_) / entry_bytes);
  }

  __device__ __forceinline__ void store_images(const Batch& batch, Image image) const {
    int64_t entry = written_ + pending();
#pragma unroll
    for (int k = 0; k < Batch::size; ++k) {
      if (batch.is_pair[k] && entry < slot_.room) slot_.images[entry * slot_.step] = image;
      entry += batch.is_pair[k];
    }
  }

  /// The last flush adds the padding. Earlier ones keep back what does not fill a vector.
  __device__ __forceinline__ void flush(bool is_last) {
    const int count = pending();
    const auto room = static_cast<int>(larger<int64_t>(slot_.room - written_, 0));
    const int end = is_last && slot_.pads ? room : smaller(count, room);
    const auto entry = [&](int k) { return k < count ? staged(k) : -1; };
    int32_t* out = slot_.indices + written_ * slot_.step;

    int k = 0;
    if (slot_.step == 1) {
#pragma unroll 1
      for (; k < end && reinterpret_cast<uintptr_t>(out + k) % sizeof(int4) != 0; ++k) {
        out[k] = entry(k);
      }
#pragma unroll 1
      for (; k <= end - vector_entries; k += vector_entries) {
        *reinterpret_cast<int4*>(out + k) = {entry(k), entry(k + 1), entry(k + 2), entry(k + 3)};
      }
      if (!is_last && end == count) return keep_from(k, count);
    }
    for (; k < end; ++k) out[k * slot_.step] = entry(k);
    keep_from(count, count);
  }

  __device__ __forceinline__ void keep_from(int first, int count) {
    written_ += first;
    next_ = first_;
#pragma unroll 1
    for (int k = first; k < count; ++k) append(staged(k));
  }

  Slot slot_;
  uint32_t first_;
  uint32_t next_;
  uint32_t fullest_;
  int64_t written_ = 0;
};

}  // namespace plesio::detail::pairs
