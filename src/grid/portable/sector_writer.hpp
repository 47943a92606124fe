#pragma once

#include "grid/rows.hpp"

namespace plesio::detail::pairs {

/// For a GPU's thread, whose entries would cost a memory transaction each. They gather in a ring in
/// scratch memory, and leave as whole 32-byte sectors. The row must be contiguous, without images.
class SectorWriter : public SingleLane {
  static constexpr uint32_t sector = 8;
  static constexpr uint32_t ring_size = 2 * sector;

  struct alignas(16) Four {
    int32_t entries[4];
  };

 public:
  /// The spare quarter spreads a team's rings over the banks.
  struct Ring {
    Four quarters[ring_size / 4 + 1];
  };

  PLESIO_INLINE SectorWriter(const Slot& slot, Ring* ring)
      : ring_(ring->quarters),
        first_(reinterpret_cast<std::uintptr_t>(slot.indices) / sizeof(int32_t) % sector),
        indices_(slot.indices),
        end_(first_ + slot.room),
        next_(first_),
        pads_(slot.pads) {}

  PLESIO_INLINE void take(const Candidates<false>& batch, Image /*image*/) {
    static_assert(Candidates<false>::size < sector);
    PLESIO_UNROLL
    for (int k = 0; k < Candidates<false>::size; ++k) {
      entry(next_) = batch.index[k];
      next_ += static_cast<uint32_t>(batch.is_pair[k]);
    }
    if (next_ - written_ >= sector) flush();
  }

  PLESIO_INLINE int64_t finish() {
    const int64_t count = next_ - first_;
    if (!pads_) end_ = smaller(end_, next_);
    while (written_ < end_) {
      for (; next_ < written_ + sector; ++next_) entry(next_) = -1;
      flush();
    }
    return count;
  }

 private:
  PLESIO_INLINE int32_t& entry(uint32_t place) const {
    return reinterpret_cast<int32_t*>(ring_)[place % ring_size];
  }

  PLESIO_INLINE void flush() {
    if (written_ >= first_ && written_ + sector <= end_) {
      auto* out = reinterpret_cast<Four*>(indices_ + (written_ - first_));
      const Four* in = ring_ + written_ % ring_size / 4;
      out[0] = in[0];
      out[1] = in[1];
    } else {
      PLESIO_UNROLL_BY(1)
      for (uint32_t at = larger(written_, first_); at < smaller(written_ + sector, end_); ++at) {
        indices_[at - first_] = entry(at);
      }
    }
    written_ += sector;
  }

  // Places count from the start of the sector in which the row starts.
  Four* ring_;
  uint32_t first_;
  int32_t* indices_;
  uint32_t end_;
  uint32_t next_;
  uint32_t written_ = 0;
  bool pads_;
};

}  // namespace plesio::detail::pairs
