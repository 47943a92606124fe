// Unites the members that lie within a link of each other: first inside each leaf, by bit masks
// alone, and then between leaves, once for each pair of such groups.
#pragma once

#include "clusters/forest.hpp"
#include "clusters/walk.hpp"

namespace plesio::detail::clusters {

/// Arrays by position have whole leaves.
template <class Scalar>
struct Links {
  Scalar limit;
  int32_t* parents;  // `none` for a point that is no member.
  uint32_t* groups;  // The members of its leaf that a member is linked to within it.
  int32_t* labels;   // Of nodes, by slot. A label need not be a root any more.
};

/// Starts the forest. The members are the points with `enough` in `counts`, or else all.
template <class Scalar>
struct GroupLeaves : Links<Scalar> {
  template <class Lanes, class Atomics>
  class Collector;

  const int32_t* counts;
  int32_t enough;
};

template <class Scalar>
template <class Lanes, class Atomics>
class GroupLeaves<Scalar>::Collector : public Packet<Lanes, Scalar> {
  using Base = Packet<Lanes, Scalar>;

 public:
  using Base::lanes;

  struct Storage {};

  static constexpr Route route{.stays_home = true};

  PLESIO_INLINE Collector(const Base& packet, const GroupLeaves& task, Storage& /*storage*/)
      : Base(packet), task_(task), members_(packet.space.points.present_in(packet.home)) {
    if (task.counts == nullptr) return;
    members_ &=
        lanes.vote([&](int lane) { return task.counts[this->position(lane)] >= task.enough; });
  }

  PLESIO_INLINE uint32_t active() const { return members_; }

  /// Warshall's closure, a row at a time. A path can only lead through a point with two friends.
  template <class Distances>
  PLESIO_INLINE void take(int32_t leaf, uint32_t queries, const Distances& distances) {
    if ((members_ & ~this->within(distances(lowest_bit(queries)), task_.limit)) == 0) {
      return lanes.each([&](int lane) { groups_[lane] = has_lane(members_, lane) ? members_ : 0; });
    }
    groups_ = this->friends_in(leaf, queries, distances, task_.limit);
    lanes.each([&](int lane) { groups_[lane] &= members_; });
    uint32_t inner =
        vote_in(lanes, queries, [&](int lane) { return bit_count(groups_[lane]) > 2; });
    for (; inner != 0; inner &= inner - 1) {
      const int via = lowest_bit(inner);
      const uint32_t row = lanes.from(via, [&](int lane) { return groups_[lane]; });
      lanes.each([&](int lane) { groups_[lane] |= has_lane(groups_[lane], via) ? row : 0; });
    }
  }

  PLESIO_INLINE void finish() const {
    lanes.each([&](int lane) {
      const uint32_t group = groups_[lane];
      task_.groups[this->position(lane)] = group;
      task_.parents[this->position(lane)] = group == 0 ? none : this->position(lowest_bit(group));
    });
    const bool is_whole = lanes.any([&](int lane) { return groups_[lane] == members_; });
    on_lane(lanes, 0, [&] {
      task_.labels[this->home] = members_ == 0 ? none
                                 : is_whole    ? this->position(lowest_bit(members_))
                                               : mixed;
    });
  }

 private:
  const GroupLeaves& task_;
  uint32_t members_;
  PerLane<Lanes, uint32_t> groups_ = {};
};

/// Renames each leaf's label to its root, so that equal components have equal labels.
template <class Atomics>
struct RootLabels {
  PLESIO_INLINE void operator()(int64_t leaf) const {
    if (labels[leaf] >= 0) labels[leaf] = forest.find(labels[leaf]);
  }

  Forest<Atomics> forest;
  int32_t* labels;
};

template <class Scalar>
struct LinkLeaves : Links<Scalar> {
  template <class Lanes, class Atomics>
  class Collector;

  /// Only links a leaf that is one group to the leaf before it. Where points are dense, that chains
  /// whole nodes together, which a full walk can then skip.
  bool only_chains;
};

template <class Scalar>
template <class Lanes, class Atomics>
class LinkLeaves<Scalar>::Collector : public Packet<Lanes, Scalar> {
  using Base = Packet<Lanes, Scalar>;

 public:
  using Base::lanes;

  struct Storage {};

  static constexpr Route route{.images = Images::nearest};

  PLESIO_INLINE Collector(const Base& packet, const LinkLeaves& task, Storage& /*storage*/)
      : Base(packet), task_(task), forest_{task.parents} {
    this->is_one_way = true;
    const int32_t label = task.labels[this->home];
    if (label == none || (task.only_chains && (label == mixed || this->home == 0))) return;
    members_ = members_of(this->home);
    lanes.each([&](int lane) { roots_[lane] = this->position(lane); });
    if (label != mixed) find_roots();  // Else it will seldom meet a node to skip.
  }

  PLESIO_INLINE uint32_t active() const { return members_; }
  PLESIO_INLINE Reach<Scalar> reach() const { return Reach<Scalar>::within(task_.limit); }
  PLESIO_INLINE bool wants_images() const { return !task_.only_chains; }

  PLESIO_INLINE Positions positions() const {
    return task_.only_chains ? Positions{this->position(-fanout), this->position(-1)}
                             : Base::positions();
  }

  template <class Gauge>
  PLESIO_INLINE uint32_t enters(const Gauge& gauge, const Node<Scalar>& node) const {
    const int32_t label = task_.labels[this->space.points.slot(node.level, node.number)];
    if (label == none || (node.level == 0 && this->holds_home(node))) return 0;
    uint32_t strangers = members_;
    if (label != mixed) {
      const int32_t root = lanes.from(0, [&](int /*lane*/) { return forest_.find(label); });
      strangers &= lanes.vote([&](int lane) { return roots_[lane] != root; });
    }
    return strangers == 0 ? 0 : strangers & this->within(gauge.least(node), task_.limit);
  }

  template <class Distances>
  PLESIO_INLINE void take(int32_t leaf, uint32_t queries, const Distances& distances) {
    const uint32_t others = members_of(leaf);
    const bool is_whole = task_.labels[leaf] != mixed;
    PerLane<Lanes, uint32_t> friends = {};
    uint32_t linked = 0;
    while (queries != 0) {
      const int query = lowest_bit(queries);
      const uint32_t found = others & this->within(distances(query), task_.limit);
      on_lane(lanes, query, [&] { friends[query] = found; });
      linked |= static_cast<uint32_t>(found != 0) << query;
      queries &= is_whole && found != 0 ? ~task_.groups[this->position(query)] : queries - 1;
    }
    if (linked == 0) return;
    each_in(lanes, linked, [&](int lane) {
      for (uint32_t left = friends[lane]; left != 0;) {
        const int32_t other = leaf * fanout + lowest_bit(left);
        roots_[lane] = forest_.unite(roots_[lane], other);
        left &= ~task_.groups[other];
      }
    });
    lanes.sync();
    if (is_whole) find_roots();
  }

  PLESIO_INLINE static void finish() {}

 private:
  PLESIO_INLINE uint32_t members_of(int32_t leaf) const {
    return lanes.vote([&](int lane) { return task_.groups[leaf * fanout + lane] != 0; });
  }

  PLESIO_INLINE void find_roots() {
    each_in(lanes, members_, [&](int lane) { roots_[lane] = forest_.find(roots_[lane]); });
  }

  const LinkLeaves& task_;
  Forest<Atomics> forest_;
  uint32_t members_ = 0;
  PerLane<Lanes, int32_t> roots_ = {};  // As last seen.
};

}  // namespace plesio::detail::clusters
