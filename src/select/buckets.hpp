// The best k of what a GPU's lanes offer, for a k in the hundreds, with no comparison sort.
//
// Items are appended to a buffer. When that fills, a few counts find a threshold that keeps little
// more than k. At the end they are dealt into buckets by value, and each finds its rank in its own.
// Where too many values are equal for either step, the buffer is sorted after all.
#pragma once

#include <plesio/detail/search/candidate.hpp>
#include <plesio/detail/search/geometry.hpp>
#include "select/sort.hpp"

namespace plesio::detail {

struct BucketLayout {
  PLESIO_INLINE explicit BucketLayout(uint32_t k)
      : k(k),
        most_kept(k + k / 8 + lane_count),
        capacity(k + k / 2 + 2 * lane_count),
        buckets_per_lane(k / 64 | 1) {}

  /// Scratch memory limits how many queries run at once, so an item's number takes few bytes.
  PLESIO_INLINE bool has_short_numbers() const { return most_kept <= 1 << 16; }

  /// The buckets and their members follow the items that the last cut keeps.
  size_t bytes(size_t item_bytes) const {
    const size_t in_buckets = (item_bytes + (has_short_numbers() ? 2 : 4)) * most_kept +
                              sizeof(uint32_t) * buckets_per_lane * lane_count;
    return divide_up(larger(item_bytes * capacity, in_buckets), 16) * size_t{16};
  }

  uint32_t k;
  uint32_t most_kept;  // After a cut.
  uint32_t capacity;
  uint32_t buckets_per_lane;
};

/// It has the calls of TopK.
template <LaneModel Lanes, class Scalar>
class BucketedTopK {
  using Item = Candidate<Scalar>;

 public:
  /// With `by_index`, all keys are equal.
  PLESIO_INLINE BucketedTopK(const Lanes& lanes, uint32_t k, std::byte* memory, bool by_index)
      : lanes_(lanes),
        layout_(k),
        items_(reinterpret_cast<Item*>(memory)),
        by_index_(by_index),
        cut_at_(k) {}

  /// No later item can enter. It is a bound, and need not be an item.
  PLESIO_INLINE const Item& worst() const { return worst_; }

  template <class Items>
  PLESIO_INLINE void add(uint32_t mask, const Items& item) {
    each_in(lanes_, mask, [&](int lane) { items_[size_ + rank_in(mask, lane)] = item(lane); });
    size_ += bit_count(mask);
    if (size_ >= cut_at_) cut();
  }

  template <class Write>
  PLESIO_INLINE int32_t finish(const Write& write) {
    if (size_ > layout_.most_kept) cut();
    const uint32_t count = smaller(size_, layout_.k);
    if (!(layout_.has_short_numbers() ? write_by_buckets<uint16_t>(write)
                                      : write_by_buckets<uint32_t>(write))) {
      sort_in_place(lanes_, items_, size_);
      for_range(lanes_, count, [&](uint32_t j) { write(j, items_[j]); });
    }
    for_range(lanes_, layout_.k - count, [&](uint32_t j) { write(count + j, Item::none()); });
    return static_cast<int32_t>(count);
  }

 private:
  static constexpr int most_counts = 6;
  static constexpr uint32_t fullest_bucket = 64;

  /// It never falls as items rise.
  PLESIO_INLINE Scalar value(const Item& item) const {
    return by_index_ ? static_cast<Scalar>(item.index) : item.key;
  }

  /// Each lane joins every 32nd item.
  template <class T, class Join>
  PLESIO_INLINE PerLane<Lanes, T> fold(T start, const Join& join) const {
    return per_lane(lanes_, [&](int lane) {
      T total = start;
      PLESIO_UNROLL_BY(4)
      for (uint32_t j = lane; j < size_; j += lane_count) total = join(total, items_[j]);
      return total;
    });
  }

  PLESIO_INLINE Interval<Scalar> range() const {
    lanes_.sync();
    const auto own =
        fold(Interval<Scalar>{infinity<Scalar>, 0}, [&](Interval<Scalar> all, Item item) {
          return Interval<Scalar>{smaller(all.low, value(item)), larger(all.high, value(item))};
        });
    return {lanes_.min([&](int lane) { return own[lane].low; }),
            lanes_.max([&](int lane) { return own[lane].high; })};
  }

  PLESIO_INLINE void cut() {
    const uint32_t k = layout_.k;
    const uint32_t spare = k / 16 + 4;
    Interval<Scalar> tried = range();
    uint32_t too_few = 0;  // These two are up to either end of `tried`.
    uint32_t enough = size_;
    for (int round = 0; round < most_counts && enough > k + 2 * spare; ++round) {
      const float share =
          static_cast<float>(k + spare - too_few) / static_cast<float>(enough - too_few);
      const Scalar threshold = tried.low + share * (tried.high - tried.low);
      const auto counts = fold(0, [&](int count, Item item) {
        return count + static_cast<int>(value(item) <= threshold);
      });
      const uint32_t count = lanes_.sum([&](int lane) { return counts[lane]; });
      if (count < k) {
        too_few = count;
        tried.low = threshold;
      } else {
        enough = count;
        tried.high = threshold;
      }
    }
    const Item bound = enough <= layout_.most_kept ? keep_up_to(tried.high) : keep_first();
    worst_ = Item::select(bound < worst_, bound, worst_);
    cut_at_ = layout_.capacity - lane_count + 1;
    lanes_.sync();
  }

  /// These two return a bound on what they keep.
  PLESIO_INLINE Item keep_up_to(Scalar threshold) {
    PerLane<Lanes, int32_t> last_index = {};
    uint32_t kept = 0;
    PLESIO_UNROLL_BY(1)
    for (uint32_t first = 0; first < size_; first += lane_count) {
      const auto items = per_lane(lanes_, [&](int lane) {
        return first + lane < size_ ? items_[first + lane] : Item::none();
      });
      lanes_.sync();
      const uint32_t staying = lanes_.vote(
          [&](int lane) { return items[lane].is_real() & (value(items[lane]) <= threshold); });
      each_in(lanes_, staying, [&](int lane) {
        items_[kept + rank_in(staying, lane)] = items[lane];
        last_index[lane] = larger(last_index[lane], items[lane].index);
      });
      kept += bit_count(staying);
    }
    size_ = kept;
    return {lanes_.max([&](int lane) { return last_index[lane]; }), by_index_ ? 0 : threshold};
  }

  PLESIO_INLINE Item keep_first() {
    sort_in_place(lanes_, items_, size_);
    size_ = layout_.k;
    return items_[size_ - 1];
  }

  /// Returns false, and writes nothing, if the values are too crowded.
  template <class Number, class Write>
  PLESIO_INLINE bool write_by_buckets(const Write& write) const {
    const uint32_t buckets = layout_.buckets_per_lane * lane_count;
    auto* const ends = reinterpret_cast<uint32_t*>(items_ + layout_.most_kept);
    auto* const members = reinterpret_cast<Number*>(ends + buckets);
    const Interval<Scalar> all = range();
    const Scalar scale = static_cast<Scalar>(buckets) / (all.high - all.low);
    if (!lanes_.uniform(is_finite(scale) && scale > 0)) return false;
    const auto bucket_of = [&](const Item& item) {
      return smaller(static_cast<uint32_t>((value(item) - all.low) * scale), buckets - 1);
    };

    for_range(lanes_, buckets, [&](uint32_t bucket) { ends[bucket] = 0; });
    for_range(lanes_, size_, [&](uint32_t j) { lanes_.count_up(ends + bucket_of(items_[j]), 1); });
    if (!counts_to_starts(ends)) return false;
    for_range(lanes_, size_, [&](uint32_t j) {
      members[lanes_.count_up(ends + bucket_of(items_[j]), 1)] = static_cast<Number>(j);
    });
    for_range(lanes_, size_, [&](uint32_t place) {
      const Item item = items_[members[place]];
      const uint32_t bucket = bucket_of(item);
      uint32_t rank = bucket == 0 ? 0 : ends[bucket - 1];
      PLESIO_UNROLL_BY(1)
      for (uint32_t other = rank, end = ends[bucket]; other < end; ++other)
        rank += static_cast<uint32_t>(items_[members[other]] < item);
      if (rank < layout_.k) write(rank, item);
    });
    return true;
  }

  PLESIO_INLINE bool counts_to_starts(uint32_t* counts) const {
    const uint32_t each = layout_.buckets_per_lane;
    PerLane<Lanes, uint32_t> sums = {};
    const bool is_crowded = lanes_.any([&](int lane) {
      uint32_t most = 0;
      PLESIO_UNROLL_BY(1)
      for (uint32_t j = 0; j < each; ++j) {
        sums[lane] += counts[lane * each + j];
        most = larger(most, counts[lane * each + j]);
      }
      return most > fullest_bucket;
    });
    if (is_crowded) return false;
    PLESIO_UNROLL
    for (int step = 1; step < lane_count; step *= 2) {
      const auto earlier = lanes_.shuffle([&](int lane) { return lane - step; },
                                          [&](int lane) { return sums[lane]; });
      lanes_.each([&](int lane) { sums[lane] += lane >= step ? earlier[lane] : 0; });
    }
    lanes_.each([&](int lane) {
      PLESIO_UNROLL_BY(1)
      for (uint32_t j = each; j-- > 0;)
        counts[lane * each + j] = sums[lane] -= counts[lane * each + j];
    });
    return true;
  }

  const Lanes& lanes_;
  BucketLayout layout_;
  Item* items_;
  bool by_index_;
  uint32_t cut_at_;
  uint32_t size_ = 0;
  Item worst_ = Item::none();
};

}  // namespace plesio::detail
