// What the native path adds to packets.
#pragma once

#include "runtime/cuda/atomics.cuh"
#include "runtime/cuda/lanes.cuh"
#include "runtime/cuda/streaming.cuh"
#include "select/cuda/packed_candidate.cuh"
#include "tree/packets/launch.hpp"

namespace plesio::detail {

/// The open search finds only zero shifts. Where they lie packed, packet p clears rows 32p to
/// 32p + 31, whichever queries it searches, and so writes contiguous memory.
class PackedShifts {
 public:
  /// Takes the shifts out of `search`, if they are packed and aligned and no row is left out.
  template <class Scalar>
  PackedShifts(SearchParameters<Scalar>& search, bool has_all_rows)
      : words_(static_cast<int32_t*>(search.rows.shifts.packed(search.kept))),
        row_words_(int64_t{3} * search.kept),
        rows_(search.queries.rows) {
    if (reinterpret_cast<uintptr_t>(words_) % sizeof(int4) != 0 || !has_all_rows) words_ = nullptr;
    if (words_ != nullptr) search.rows.shifts = {};
  }

  __device__ __forceinline__ void clear(int32_t packet) const {
    if (words_ == nullptr) return;
    const int64_t first_row = int64_t{packet} * lane_count;
    int32_t* words = words_ + first_row * row_words_;
    const auto size =
        static_cast<int>(clamp<int64_t>(rows_ - first_row, 0, lane_count) * row_words_);
    for (int i = lane_id(); i < size / 4; i += warp_size) {
      store_past_cache(reinterpret_cast<int4*>(words) + i, int4{});
    }
    if (lane_id() < size % 4) words[size - 1 - lane_id()] = 0;
    __syncwarp();
  }

 private:
  int32_t* words_;
  int64_t row_words_;
  int32_t rows_;
};

template <class Kernel>
struct ClearingShifts : Kernel {
  __device__ __forceinline__ void operator()(const WarpLanes& lanes,
                                             typename Kernel::Storage& storage, std::byte* memory,
                                             int64_t packet) const {
    shifts.clear(static_cast<int32_t>(packet));
    Kernel::operator()(lanes, storage, memory, packet);
  }

  PackedShifts shifts;
};

template <class Kernel>
void launch_packets(const CudaDevice& device, const char* label, Kernel kernel) {
  const PackedShifts shifts(kernel.arguments.search, kernel.arguments.chosen == nullptr);
  launch_lanes(device, label, ClearingShifts<Kernel>{kernel, shifts},
               kernel.workers(device.traits()));
}

}  // namespace plesio::detail
