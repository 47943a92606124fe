#pragma once

#include "grid/rows.hpp"
#include "runtime/cuda/async_copy.cuh"

namespace plesio::detail::pairs {

/// Collects a thread's entries in its column of a shared-memory tile, since storing them one by one
/// would cost a memory transaction each. Contiguous rows leave 16 bytes at a time. Columns leave
/// once the warp has finished, when its lanes store entry k of neighboring rows together.
template <int Threads, bool Plain>
class StagedWriter : public SingleLane {
  using Batch = Candidates<false>;
  static constexpr int vector_entries = 4;

 public:
  static constexpr int least_depth = Batch::size + vector_entries;

  /// The tile is the block's dynamic shared memory, `depth` entries for each thread, and as many
  /// again for any images.
  __device__ StagedWriter(const Slot& slot, int depth)
      : slot_(slot),
        first_(first_place()),
        next_(first_),
        to_image_(depth * entry_bytes),
        fullest_((depth - Batch::size) * entry_bytes) {}

  __device__ __forceinline__ void take(const Batch& batch, Image image) {
#pragma unroll
    for (int k = 0; k < Batch::size; ++k) {
      if (batch.is_pair[k]) append(batch.index[k], image);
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

  __device__ __forceinline__ bool has_images() const {
    return !Plain && slot_.images != nullptr;
  }

  __device__ __forceinline__ void append(uint32_t index, Image image) {
    asm volatile("st.shared.b32 [%0], %1;" ::"r"(next_), "r"(index));
    if (has_images()) asm volatile("st.shared.b32 [%0], %1;" ::"r"(next_ + to_image_), "r"(image));
    next_ += entry_bytes;
  }

  __device__ __forceinline__ static uint32_t staged(uint32_t column, int k) {
    uint32_t value;
    asm volatile("ld.shared.b32 %0, [%1];" : "=r"(value) : "r"(column + k * entry_bytes));
    return value;
  }

  __device__ __forceinline__ int pending() const {
    return static_cast<int>((next_ - first_) / entry_bytes);
  }

  /// The last flush adds the padding. Earlier ones keep back what does not fill a vector.
  __device__ __forceinline__ void flush(bool is_last) {
    const int count = pending();
    const auto room = static_cast<int>(larger<int64_t>(slot_.room - written_, 0));
    int32_t* indices = slot_.indices + written_ * slot_.step;
    const bool keeps_some = !is_last && slot_.step == 1 && count <= room;
    const int done = keeps_some ? larger(count - past_vector(indices + count), 0) : count;
    const int end = smaller(done, room);
    store(reinterpret_cast<uint32_t*>(indices), first_, count, is_last && slot_.pads ? room : end);
    if (has_images()) store(slot_.images + written_ * slot_.step, first_ + to_image_, count, end);

    written_ += done;
    next_ = first_;
#pragma unroll 1
    for (int k = done; k < count; ++k)
      append(staged(first_, k), has_images() ? staged(first_ + to_image_, k) : 0);
  }

  /// How many entries a place lies past the start of its vector.
  __device__ __forceinline__ static int past_vector(const void* place) {
    return static_cast<int>(reinterpret_cast<uintptr_t>(place) % sizeof(uint4) / sizeof(uint32_t));
  }

  /// The first `end` entries of a column that has `count`, and then -1.
  __device__ __forceinline__ void store(uint32_t* out, uint32_t column, int count, int end) const {
    const auto entry = [&](int k) { return k < count ? staged(column, k) : ~0U; };
    int k = 0;
    if (slot_.step == 1) {
#pragma unroll 1
      for (; k < end && past_vector(out + k) != 0; ++k) out[k] = entry(k);
#pragma unroll 1
      for (; k <= end - vector_entries; k += vector_entries)
        *reinterpret_cast<uint4*>(out + k) = {entry(k), entry(k + 1), entry(k + 2), entry(k + 3)};
    }
    for (; k < end; ++k) out[k * slot_.step] = entry(k);
  }

  Slot slot_;
  uint32_t first_;
  uint32_t next_;
  uint32_t to_image_;
  uint32_t fullest_;
  int64_t written_ = 0;
};

}  // namespace plesio::detail::pairs
