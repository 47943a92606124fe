#pragma once

#include "clusters/walk.hpp"

namespace plesio::detail::clusters {

/// Counts each point's neighbors, itself and every image included, until it has `enough`.
template <class Scalar>
struct CountNeighbors {
  template <class Lanes, class Atomics>
  class Collector;

  Scalar limit;
  int32_t enough;
  int32_t* counts;
};

template <class Scalar>
template <class Lanes, class Atomics>
class CountNeighbors<Scalar>::Collector : public Packet<Lanes, Scalar> {
  using Base = Packet<Lanes, Scalar>;

 public:
  using Base::lanes;

  struct Storage {};

  static constexpr Route route{.starts_home = true};

  PLESIO_INLINE Collector(const Base& packet, const CountNeighbors& task, Storage& /*storage*/)
      : Base(packet), task_(task), active_(packet.space.points.present_in(packet.home)) {}

  PLESIO_INLINE uint32_t active() const { return active_; }
  PLESIO_INLINE Reach<Scalar> reach() const { return Reach<Scalar>::within(task_.limit); }

  template <class Gauge>
  PLESIO_INLINE uint32_t enters(const Gauge& gauge, const Node<Scalar>& node) {
    const uint32_t reaching = active_ & this->within(gauge.least(node), task_.limit);
    const bool may_be_whole =
        node.squared_diagonal() / 4 <= task_.limit && (node.level == 0 || !this->holds_home(node));
    if (reaching == 0 || !may_be_whole) return reaching;
    const uint32_t whole = reaching & this->within(gauge.most(node), task_.limit);
    if (whole != reaching && node.level != 0) return reaching;  // Its children would count twice.
    const int32_t count = this->space.points.count_in(node);
    lanes.each([&](int lane) { counts_[lane] += has_lane(whole, lane) ? count : 0; });
    retire();
    return reaching & ~whole;
  }

  template <class Distances>
  PLESIO_INLINE void take(int32_t leaf, uint32_t queries, const Distances& distances) {
    const auto friends = this->friends_in(leaf, queries, distances, task_.limit);
    each_in(lanes, queries, [&](int lane) { counts_[lane] += bit_count(friends[lane]); });
    retire();
  }

  PLESIO_INLINE void finish() const {
    lanes.each([&](int lane) {
      task_.counts[this->position(lane)] = smaller<uint32_t>(counts_[lane], task_.enough);
    });
  }

 private:
  PLESIO_INLINE void retire() {
    const auto enough = static_cast<uint32_t>(task_.enough);
    active_ &= lanes.vote([&](int lane) { return counts_[lane] < enough; });
  }

  const CountNeighbors& task_;
  uint32_t active_;
  PerLane<Lanes, uint32_t> counts_ = {};
};

}  // namespace plesio::detail::clusters
