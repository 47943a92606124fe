#pragma once

#include "clusters/forest.hpp"
#include "clusters/walk.hpp"

namespace plesio::detail::clusters {

/// Finds the least by (key, index) among the points that have a label other than a query's own: for
/// a border point its core point, and for a component its next edge. A key is the largest of a
/// distance and the two core distances. Arrays by position have whole leaves.
template <class Scalar>
struct FindStrangers {
  template <class Lanes, class Atomics>
  class Collector;

  /// Lowers a component's bound. Most keys do not, and need no atomic operation.
  template <class Atomics>
  PLESIO_INLINE void offer(int32_t label, Scalar key) const {
    const auto bits = bit_cast<Bits<Scalar>>(key);
    if (bits < Atomics::peek(bounds + label)) Atomics::min(bounds + label, bits);
  }

  PLESIO_INLINE Scalar core(int32_t position) const {
    return cores == nullptr ? 0 : cores[position];
  }

  const int32_t* labels;       // `none` for a point that nobody looks for.
  const int32_t* node_labels;  // By slot.
  const Scalar* cores;         // Null for zeros.
  /// A query whose `nearest` is known stays as it is. While it is `none`, its key is a floor.
  int32_t* nearest;
  Scalar* keys;
  Scalar limit;
  Bits<Scalar>* bounds;  // If given, the limit of each label, which every find lowers.
};

template <class Scalar>
template <class Lanes, class Atomics>
class FindStrangers<Scalar>::Collector : public Packet<Lanes, Scalar> {
  using Base = Packet<Lanes, Scalar>;

 public:
  using Base::lanes;

  struct Storage {};

  static constexpr Route route{
      .order = Order::coarse, .images = Images::nearest, .starts_home = true};

  PLESIO_INLINE Collector(const Base& packet, const FindStrangers& task, Storage& /*storage*/)
      : Base(packet), task_(task) {
    own_label_ = task.bounds == nullptr ? mixed : task.node_labels[this->home];
    const Scalar shared_limit = lanes.from(0, [&](int /*lane*/) { return limit_of(own_label_); });
    lanes.each([&](int lane) {
      labels_[lane] = task.labels[this->position(lane)];
      keys_[lane] = shared_limit;
    });
    if (own_label_ == mixed) lanes.each([&](int lane) { keys_[lane] = limit_of(labels_[lane]); });
    active_ = lanes.vote([&](int lane) {
      const int32_t own = this->position(lane);
      return (task.nearest[own] == none) & (task.keys[own] <= keys_[lane]);
    });
    if (active_ == 0) return;
    lanes.each([&](int lane) {
      cores_[lane] = task.core(this->position(lane));
      indices_[lane] = largest<int32_t>;
      found_[lane] = none;
    });
    update_reach();
  }

  PLESIO_INLINE uint32_t active() const { return active_; }
  PLESIO_INLINE Reach<Scalar> reach() const { return {worst_.key, worst_, false}; }

  /// A query that has no limit even now has no stranger whose distance is finite.
  PLESIO_INLINE bool wants_images() {
    active_ &= lanes.vote([&](int lane) { return keys_[lane] < largest<Scalar>; });
    update_reach();
    return active_ != 0;
  }

  template <class Gauge>
  PLESIO_INLINE uint32_t enters(const Gauge& gauge, const Node<Scalar>& node) const {
    const int32_t label = task_.node_labels[this->space.points.slot(node.level, node.number)];
    if (label == none || (label != mixed && label == own_label_)) return 0;
    const auto least = gauge.least(node);
    return active_ & lanes.vote([&](int lane) {
      return (label != labels_[lane]) & beats(larger(least[lane], cores_[lane]),
                                              node.box.least_index, {indices_[lane], keys_[lane]});
    });
  }

  template <class Distances>
  PLESIO_INLINE void take(int32_t leaf, uint32_t queries, const Distances& distances) {
    bool has_found = false;
    if constexpr (MeasuresPoints<Distances, Scalar>) {
      if (bit_count(queries) >= many_queries) {
        has_found = take_by_point(leaf, queries, distances);
        queries = 0;
      }
    }
    if (queries != 0) has_found = take_by_query(leaf, queries, distances);
    if (!has_found) return;
    if (own_label_ != mixed) share_least_key();
    update_reach();
  }

  PLESIO_INLINE void finish() const {
    each_in(lanes, active_, [&](int lane) {
      task_.nearest[this->position(lane)] = found_[lane];
      task_.keys[this->position(lane)] = keys_[lane];
      if (task_.bounds != nullptr && found_[lane] != none)
        task_.template offer<Atomics>(labels_[lane], keys_[lane]);
    });
  }

 private:
  /// From here on, it is cheaper to show all lanes each point than to let them confer on each
  /// query.
  static constexpr int many_queries = Lanes::is_serial ? 20 : Lanes::has_cheap_votes ? 14 : 5;

  // Both return whether any query has a new best.

  template <class Distances>
  PLESIO_INLINE bool take_by_point(int32_t leaf, uint32_t queries, const Distances& distances) {
#if defined(PLESIO_DEVICE_PASS)
#pragma unroll 4
#endif
    for (int32_t other = leaf * fanout; other < (leaf + 1) * fanout; ++other) {
      const Point<Scalar> point = this->space.points.tree.points[other];
      const int32_t label = task_.labels[other];
      const Scalar core = task_.core(other);
      const auto keys = distances.to(point);
      lanes.each([&](int lane) {
        const Scalar key = larger(keys[lane], larger(core, cores_[lane]));
        const bool is_better = has_lane(queries, lane) & (label != none) &
                               (label != labels_[lane]) &
                               beats(key, point.index, {indices_[lane], keys_[lane]});
        keys_[lane] = is_better ? key : keys_[lane];
        indices_[lane] = is_better ? point.index : indices_[lane];
        found_[lane] = is_better ? other : found_[lane];
      });
    }
    return lanes.any(
        [&](int lane) { return (found_[lane] != none) & (found_[lane] / fanout == leaf); });
  }

  template <class Distances>
  PLESIO_INLINE bool take_by_query(int32_t leaf, uint32_t queries, const Distances& distances) {
    const int32_t base = leaf * fanout;
    const auto labels = per_lane(lanes, [&](int lane) { return task_.labels[base + lane]; });
    const auto cores = per_lane(lanes, [&](int lane) { return task_.core(base + lane); });
    const auto indices =
        per_lane(lanes, [&](int lane) { return this->space.points.index(base + lane); });
    const uint32_t members = lanes.vote([&](int lane) { return labels[lane] != none; });
    bool has_found = false;
    for (; queries != 0; queries &= queries - 1) {
      const int query = lowest_bit(queries);
      const int32_t label = task_.labels[this->position(query)];
      const uint32_t strangers =
          members & lanes.vote([&](int lane) { return labels[lane] != label; });
      if (strangers == 0) continue;
      const Scalar core = task_.core(this->position(query));
      const Candidate<Scalar> best = lanes.from(query, [&](int lane) {
        return Candidate<Scalar>{indices_[lane], keys_[lane]};
      });
      auto keys = distances(query);
      lanes.each([&](int lane) { keys[lane] = larger(keys[lane], larger(core, cores[lane])); });
      const uint32_t better =
          strangers & lanes.vote([&](int lane) { return beats(keys[lane], indices[lane], best); });
      if (better == 0) continue;
      const int winner = least_of(better, keys, indices);
      const Candidate<Scalar> next = lanes.from(winner, [&](int lane) {
        return Candidate<Scalar>{indices[lane], keys[lane]};
      });
      on_lane(lanes, query, [&] {
        indices_[query] = next.index;
        keys_[query] = next.key;
        found_[query] = base + winner;
      });
      has_found = true;
    }
    return has_found;
  }

  PLESIO_INLINE static bool beats(Scalar key, int32_t index, const Candidate<Scalar>& best) {
    return (key < best.key) | ((key == best.key) & (index < best.index));
  }

  PLESIO_INLINE Scalar limit_of(int32_t label) const {
    if (task_.bounds == nullptr || label < 0) return task_.limit;
    return bit_cast<Scalar>(Atomics::peek(task_.bounds + label));
  }

  PLESIO_INLINE int least_of(uint32_t among, const PerLane<Lanes, Scalar>& keys,
                             const PerLane<Lanes, int32_t>& indices) const {
    const auto keep_least = [&](const auto& values, auto beyond) {
      if ((among & (among - 1)) == 0) return;
      const auto least =
          lanes.min([&](int lane) { return has_lane(among, lane) ? values[lane] : beyond; });
      among &= lanes.vote([&](int lane) { return values[lane] == least; });
    };
    keep_least(keys, infinity<Scalar>);
    keep_least(indices, largest<int32_t>);
    return lowest_bit(among);
  }

  /// Within one component, only the least key matters. What a lane has found beyond it is then no
  /// longer sure to be its best.
  PLESIO_INLINE void share_least_key() {
    const Scalar least = lanes.min([&](int lane) { return keys_[lane]; });
    lanes.each([&](int lane) {
      const bool is_beyond = keys_[lane] > least;
      indices_[lane] = is_beyond ? largest<int32_t> : indices_[lane];
      found_[lane] = is_beyond ? none : found_[lane];
      keys_[lane] = least;
    });
  }

  PLESIO_INLINE void update_reach() {
    worst_.key = lanes.max([&](int lane) { return has_lane(active_, lane) ? keys_[lane] : 0; });
    // Ties are rare except at zero, and `enters` breaks them anyway.
    worst_.index = worst_.key != 0 ? largest<int32_t> : lanes.max([&](int lane) {
      return has_lane(active_, lane) ? indices_[lane] : 0;
    });
  }

  const FindStrangers& task_;
  int32_t own_label_;  // Of the leaf, if its queries share a bound. Otherwise `mixed`.
  uint32_t active_;
  Candidate<Scalar> worst_ = {};

  // Each query's own, and its best so far.
  PerLane<Lanes, int32_t> labels_;
  PerLane<Lanes, Scalar> cores_;
  PerLane<Lanes, Scalar> keys_;
  PerLane<Lanes, int32_t> indices_;
  PerLane<Lanes, int32_t> found_;
};

}  // namespace plesio::detail::clusters
