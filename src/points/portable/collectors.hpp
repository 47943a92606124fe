// Where the lanes of a packet keep what they find. `insert` returns the lane's new worst entry.
#pragma once

#include "core/heap.hpp"
#include "points/portable/packet.hpp"

namespace plesio::detail {

/// Puts an entry into a sorted list, whose last one drops out.
template <class List, class Scalar>
PLESIO_INLINE void insert_sorted(const List& list, int32_t size, const Entry<Scalar>& entry) {
  int32_t hole = size - 1;
  for (; hole > 0 && entry < list[hole - 1]; --hole) list[hole] = list[hole - 1];
  list[hole] = entry;
}

#if defined(PLESIO_CHOOSE_AVX2) && !defined(__CUDACC__) && (__GNUC__ >= 12 || __clang__)
/// A CPU cannot predict where an entry goes, so here each place takes the middle one of its
/// predecessor, itself and the entry. The bytes of float entries order as integers.
inline void insert_sorted(Entry<float>* list, int32_t size, const Entry<float>& entry) {
  using Four = int64_t __attribute__((vector_size(32), aligned(8), may_alias));
  const Four keys = Four{} + bit_cast<int64_t>(entry);
  Four previous = keys;
  int32_t j = 0;
  for (; j + 4 <= size; j += 4) {
    Four& place = *reinterpret_cast<Four*>(list + j);
    const Four own = place;
    const Four greater = own > keys ? own : keys;
    const Four before = __builtin_shufflevector(previous, greater, 3, 4, 5, 6);
    place = own > keys ? before : own;
    previous = greater;
  }
  for (int64_t carried = previous[3]; j < size; ++j) {
    const auto own = bit_cast<int64_t>(list[j]);
    list[j] = bit_cast<Entry<float>>(smaller(own, carried));
    carried = larger(own, carried);
  }
}
#endif

/// The best k of each lane: a sorted list if k is small, else a heap.
template <class ExecutionSpace, class Scalar>
class BestOfLanes {
 public:
  static constexpr bool is_host = Lanes<ExecutionSpace>::is_host;

  PLESIO_INLINE BestOfLanes(const Lanes<ExecutionSpace>& lanes, const Job<Scalar>& job,
                            const Packet<Scalar>& packet, int size, std::byte* memory)
      : lanes_(lanes),
        job_(job),
        packet_(packet),
        size_(size),
        kept_(job.search.kept),
        entries_(reinterpret_cast<Entry<Scalar>*>(memory)) {
    lanes.each(int64_t{size} * kept_, [&](int64_t i) { entries_[i] = Entry<Scalar>::none(); });
  }

  PLESIO_INLINE Entry<Scalar> insert(int lane, const Entry<Scalar>& entry) const {
    const List list = list_of(lane);
    if (is_heap()) {
      sift_down(list, kept_, 0, entry);
      return list[0];
    }
    insert_sorted(list, kept_, entry);
    return list[kept_ - 1];
  }

  PLESIO_INLINE void finish(int32_t slice) const {
    lanes_.each(size_, [&](int lane) {
      if (packet_.row[lane] < 0) return;
      const List list = list_of(lane);
      if (is_heap()) sort_heap(list, kept_);
      if (job_.partials != nullptr) return;
      job_.search.rows.set_count(packet_.row[lane], partition_point(0, kept_, [&](int32_t j) {
                                   return list[j].is_real();
                                 }));
    });
    // A GPU's lanes share a few columns of a few rows, so that neighbors write neighboring words.
    const int width = is_host || kept_ < 8 ? 1 : 8;
    lanes_.each(size_ * width, [&](int i) {
      const int lane = width == 1 ? i : i / 8;
      for (int64_t j = i - lane * width; j < kept_; j += width) {
        write(lane, static_cast<int32_t>(j), slice);
      }
    });
  }

 private:
  struct Interleaved {
    PLESIO_INLINE Entry<Scalar>& operator[](int64_t j) const { return first[j * stride]; }

    Entry<Scalar>* first;
    int stride;
  };

  /// Lists lie side by side on a CPU.
  using List = std::conditional_t<is_host, Entry<Scalar>*, Interleaved>;

  PLESIO_INLINE List list_of(int lane) const {
    if constexpr (is_host) {
      return entries_ + int64_t{lane} * kept_;
    } else {
      return {entries_ + lane, size_};
    }
  }

  PLESIO_INLINE bool is_heap() const { return kept_ > (is_host ? 48 : 4); }

  PLESIO_INLINE void write(int lane, int32_t j, int32_t slice) const {
    const int32_t row = packet_.row[lane];
    if (row < 0) return;
    const Entry<Scalar> entry = list_of(lane)[j];
    if (job_.partials != nullptr) {
      job_.partial(row, j, slice) = entry;
    } else {
      job_.search.write(row, j, packet_.cloud[lane], packet_.points.index[lane], entry);
    }
  }

  const Lanes<ExecutionSpace>& lanes_;
  const Job<Scalar>& job_;
  const Packet<Scalar>& packet_;
  int size_;
  int32_t kept_;
  Entry<Scalar>* entries_;
};

/// Every match of each lane: counted in a first pass, listed in a second.
template <class ExecutionSpace, class Scalar>
class MatchesOfLanes {
 public:
  static constexpr bool is_host = Lanes<ExecutionSpace>::is_host;

  PLESIO_INLINE MatchesOfLanes(const Lanes<ExecutionSpace>& lanes, const Job<Scalar>& job,
                               const Packet<Scalar>& packet, int size, std::byte* memory)
      : lanes_(lanes),
        lists_(job.search.lists),
        packet_(packet),
        size_(size),
        needs_sorting_(job.tree.points != nullptr),
        counts_(reinterpret_cast<int32_t*>(memory)) {
    lanes.each(size, [&](int lane) { counts_[lane] = 0; });
  }

  PLESIO_INLINE Entry<Scalar> insert(int lane, const Entry<Scalar>& entry) const {
    if (lists_.indices != nullptr) list_of(lane)[counts_[lane]] = entry.index;
    ++counts_[lane];
    return Entry<Scalar>::none();
  }

  PLESIO_INLINE void finish(int32_t /*slice*/) const {
    lanes_.each(size_, [&](int lane) {
      if (lists_.indices == nullptr) {
        lists_.offsets[packet_.row[lane]] = counts_[lane];
      } else if (needs_sorting_) {
        make_heap(list_of(lane), counts_[lane]);
        sort_heap(list_of(lane), counts_[lane]);
      }
    });
  }

 private:
  PLESIO_INLINE int32_t* list_of(int lane) const {
    return lists_.indices + lists_.offsets[packet_.row[lane]];
  }

  const Lanes<ExecutionSpace>& lanes_;
  Lists lists_;
  const Packet<Scalar>& packet_;
  int size_;
  bool needs_sorting_;
  int32_t* counts_;
};

}  // namespace plesio::detail
