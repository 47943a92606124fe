// The best k of what a set of lanes offers, for any k. A GPU keeps up to 32 in SortedLanes. It
// appends more to a buffer, which it sorts and cuts when that fills. A CPU has a ListInMemory.
#pragma once

#include "select/list_in_memory.hpp"
#include "select/sort.hpp"
#include "select/sorted_lanes.hpp"

namespace plesio::detail {

/// In scratch or global memory.
template <class Item>
struct TopKBuffer {
  /// The room that serves most callers.
  PLESIO_INLINE static uint32_t capacity_for(uint32_t k, bool is_serial) {
    return is_serial ? k : k <= lane_count ? 0 : k + k / 2 + lane_count;
  }

  Item* items;
  uint32_t capacity;  // If it is used on a GPU, at least k + 32.
  bool cuts_at_once;  // As soon as it has k, for a caller who needs a bound to prune by.
};

template <LaneModel Lanes, class Item, bool = Lanes::is_serial>
class TopK {
 public:
  /// It takes only items before `bound`.
  PLESIO_INLINE TopK(const Lanes& lanes, uint32_t k, const TopKBuffer<Item>& buffer,
                     const Item& bound = Item::none())
      : lanes_(lanes),
        k_(k),
        buffer_(buffer),
        worst_(bound),
        short_list_(lanes),
        cut_at_(buffer.cuts_at_once ? k : crowded()) {}

  /// No later item can enter.
  PLESIO_INLINE const Item& worst() const { return worst_; }

  /// Starts from `at(j)` for each j below k, which ascend.
  template <class At>
  PLESIO_INLINE void resume(const At& at) {
    if (is_short()) {
      short_list_.fill([&](uint32_t j) { return j < k_ ? at(j) : Item::none(); });
      lower_worst(short_list_[k_ - 1]);
    } else {
      for_range(lanes_, k_, [&](uint32_t j) { buffer_.items[j] = at(j); });
      lower_worst(buffer_.items[k_ - 1]);
      size_ = sorted_ =
          buffer_.items[k_ - 1].is_real()
              ? k_
              : partition_point(0U, k_, [&](uint32_t j) { return buffer_.items[j].is_real(); });
      if (size_ == k_) cut_at_ = crowded();
      lanes_.sync();
    }
  }

  /// Adds `item(lane)` for each lane of `mask`. They must come before the worst.
  template <class Items>
  PLESIO_INLINE void add(uint32_t mask, const Items& item) {
    if (mask == 0) return;
    if (is_short()) {
      short_list_.take(mask, item);
      return lower_worst(short_list_[k_ - 1]);
    }
    each_in(lanes_, mask,
            [&](int lane) { buffer_.items[size_ + rank_in(mask, lane)] = item(lane); });
    size_ += bit_count(mask);
    if (size_ >= cut_at_) tighten();
  }

  /// Makes `worst` the k-th best so far.
  PLESIO_INLINE void tighten() {
    if (size_ == sorted_) return;
    sort_in_place(lanes_, buffer_.items, size_);
    if (size_ >= k_) {
      size_ = k_;
      lower_worst(buffer_.items[k_ - 1]);
      cut_at_ = crowded();
    }
    sorted_ = size_;
    lanes_.sync();
  }

  /// Calls `write(j, item)` for each j below k, best first, and returns how many are real.
  template <class Write>
  PLESIO_INLINE int32_t finish(const Write& write) {
    if (is_short()) {
      short_list_.each_place([&](uint32_t j, const Item& item) {
        if (j < k_) write(j, item);
      });
      return smaller<int32_t>(short_list_.count_real(), k_);
    }
    tighten();
    for_range(lanes_, k_,
              [&](uint32_t j) { write(j, j < size_ ? buffer_.items[j] : Item::none()); });
    return static_cast<int32_t>(size_);
  }

 private:
  PLESIO_INLINE bool is_short() const { return k_ <= lane_count; }
  PLESIO_INLINE uint32_t crowded() const { return buffer_.capacity - lane_count + 1; }
  PLESIO_INLINE void lower_worst(const Item item) {
    worst_ = Item::select(item < worst_, item, worst_);
  }

  const Lanes& lanes_;
  uint32_t k_;
  TopKBuffer<Item> buffer_;
  Item worst_;
  SortedLanes<Lanes, Item> short_list_;
  uint32_t size_ = 0;
  uint32_t sorted_ = 0;
  uint32_t cut_at_;
};

template <LaneModel Lanes, class Item>
class TopK<Lanes, Item, true> {
 public:
  PLESIO_INLINE TopK(const Lanes& lanes, uint32_t k, const TopKBuffer<Item>& buffer)
      : lanes_(lanes), k_(k), items_(buffer.items), list_(buffer.items, static_cast<int32_t>(k)) {
    resume([](uint32_t) { return Item::none(); });
  }

  PLESIO_INLINE const Item& worst() const { return worst_; }

  template <class At>
  PLESIO_INLINE void resume(const At& at) {
    list_.fill(at);
    worst_ = list_.worst();
  }

  template <class Items>
  PLESIO_INLINE void add(uint32_t mask, const Items& item) {
    each_in(lanes_, mask, [&](int lane) {
      const Item next = item(lane);
      if (!(next < worst_)) return;
      list_.insert(next);
      worst_ = list_.worst();
    });
  }

  PLESIO_INLINE void tighten() const {}

  template <class Write>
  PLESIO_INLINE int32_t finish(const Write& write) {
    const int32_t count = list_.finish();
    for (uint32_t j = 0; j < k_; ++j) write(j, items_[j]);
    return count;
  }

 private:
  const Lanes& lanes_;
  uint32_t k_;
  Item* items_;
  ListInMemory<Item, true> list_;
  Item worst_;
};

}  // namespace plesio::detail
