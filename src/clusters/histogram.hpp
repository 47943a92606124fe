#pragma once

#include <cmath>

#include "clusters/bins.hpp"
#include "clusters/walk.hpp"

namespace plesio::detail::clusters {

/// Counts the pairs in each slot.
template <class Scalar>
struct BinPairs {
  template <class Lanes, class Atomics>
  class Collector;

  Bins<Scalar> bins;
  Scalar limit;   // Just below the last edge.
  Scalar widest;  // The squared diagonal of the largest node that is worth trying as a whole.
  bool is_self;
  int64_t* counts;  // By slot.
};

template <class Scalar>
template <class Lanes, class Atomics>
class BinPairs<Scalar>::Collector : public Packet<Lanes, Scalar> {
  using Base = Packet<Lanes, Scalar>;

  /// With more slots than these, a packet has too few pairs to gain from a tally of its own.
  static constexpr int32_t most_tallied = Lanes::is_serial ? 16384 : 1024;
  static constexpr int32_t leaves_between_flushes = 1 << 21;  // Each adds at most 2¹⁰.
  static constexpr int fewest_for_all = 24;  // The queries from which `tally_all` is quicker.

 public:
  using Base::lanes;

  struct Storage {
    uint32_t tally[most_tallied];
  };

  static constexpr Route route = {};

  PLESIO_INLINE Collector(const Base& packet, const BinPairs& task, Storage& storage)
      : Base(packet),
        task_(task),
        tally_(storage.tally),
        active_(packet.space.queries.present_in(packet.home)) {
    this->is_one_way = task.is_self;
    for_range(lanes, tallied(), [&](int32_t slot) { tally_[slot] = 0; });
  }

  PLESIO_INLINE uint32_t active() const { return active_; }
  PLESIO_INLINE Reach<Scalar> reach() const { return Reach<Scalar>::within(task_.limit); }

  template <class Gauge>
  PLESIO_INLINE uint32_t enters(const Gauge& gauge, const Node<Scalar>& node) {
    const auto least = gauge.least(node);
    const uint32_t reaching = active_ & this->within(least, task_.limit);
    if (reaching == 0 || node.squared_diagonal() > task_.widest) return reaching;
    const bool holds_own = task_.is_self && this->holds_home(node);
    if (holds_own && node.level != 0) return reaching;

    // Slot by slot, since lanes that could take a node whole tend to agree on it.
    const auto most = gauge.most(node);
    const auto each_slot = [&](const auto& visit) {
      for (uint32_t left = reaching; left != 0;) {
        const int32_t slot =
            task_.bins.slot(lanes.from(lowest_bit(left), [&](int lane) { return least[lane]; }));
        const Scalar low = slot == 0 ? 0 : task_.bins.edges[slot - 1];
        const Scalar high = task_.bins.edges[slot];
        const uint32_t inside =
            left & lanes.vote([&](int lane) { return (least[lane] >= low) & (most[lane] < high); });
        if (!has_lane(inside, lowest_bit(left))) return false;
        visit(slot, inside);
        left &= ~inside;
      }
      return true;
    };
    if (!each_slot([](int32_t /*slot*/, uint32_t /*queries*/) {})) return reaching;
    const int64_t points = this->space.points.count_in(node);
    each_slot([&](int32_t slot, uint32_t queries) {
      // Its own leaf lies in one slot for all lanes, since each is at distance 0 from it.
      const int64_t pairs = holds_own ? points * (points - 1) / 2 : points * bit_count(queries);
      on_lane(lanes, 0, [&] { Atomics::add(task_.counts + slot, pairs); });
    });
    return 0;
  }

  template <class Distances>
  PLESIO_INLINE void take(int32_t leaf, uint32_t queries, const Distances& distances) {
    const bool is_own = task_.is_self && this->is_home_image && leaf == this->home;
    const Bins<Scalar> bins = task_.bins;
    const bool is_simple = bins.slots < most_tallied && !bins.is_crowded && !is_own;
    if (is_simple && Lanes::is_native && active_ == ~0U && bit_count(queries) >= fewest_for_all) {
      tally_all(distances);
    } else if (is_simple) {
      each_pair(queries, distances, false,
                [&](Scalar key) { lanes.count_up(tally_ + bins.least_slot(key), 1); });
    } else {
      each_pair(queries, distances, is_own, [&](Scalar key) {
        if (bins.slots <= most_tallied) {
          lanes.count_up(tally_ + bins.slot(key), 1);
        } else {
          Atomics::add(task_.counts + bins.slot(key), int64_t{1});
        }
      });
    }
    if (++taken_ == leaves_between_flushes) finish();
  }

  PLESIO_INLINE void finish() {
    taken_ = 0;
    for_range(lanes, tallied(), [&](int32_t slot) {
      if (tally_[slot] != 0) Atomics::add(task_.counts + slot, int64_t{tally_[slot]});
      tally_[slot] = 0;
    });
  }

 private:
  /// All pairs of two leaves, without a branch. Those beyond the last edge go to a spare slot,
  /// which a warp counts up in one step.
  template <class Distances>
  PLESIO_INLINE void tally_all(const Distances& distances) const {
    const Bins<Scalar> bins = task_.bins;
    const Scalar last = bins.edges[bins.slots - 1];
    PLESIO_UNROLL_BY(8)
    for (int query = 0; query < fanout; ++query) {
      const auto keys = distances(query);
      lanes.each([&](int lane) {
        // The padding of a leaf gives NaN, which `fmin` drops.
        lanes.count_up(tally_ + bins.least_slot(std::fmin(keys[lane], last)), 1);
      });
    }
  }

  template <class Distances, class Count>
  PLESIO_INLINE void each_pair(uint32_t queries, const Distances& distances, bool is_own,
                               const Count& count) const {
    while (queries != 0) {
      const int query = highest_bit(queries);
      queries ^= 1U << query;
      const auto keys = distances(query);
      if constexpr (Lanes::is_serial) {
        each_in(lanes, this->within(keys, task_.limit) & (is_own ? (1U << query) - 1 : ~0U),
                [&](int lane) { count(keys[lane]); });
      } else {
        lanes.each([&](int lane) {
          if (keys[lane] <= task_.limit && (!is_own || lane < query)) count(keys[lane]);
        });
      }
    }
  }

  PLESIO_INLINE int32_t tallied() const {
    return task_.bins.slots <= most_tallied ? task_.bins.slots : 0;
  }

  const BinPairs& task_;
  uint32_t* tally_;
  uint32_t active_;
  int32_t taken_ = 0;
};

}  // namespace plesio::detail::clusters
