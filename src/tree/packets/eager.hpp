// The collectors that take each hit at once, and keep what they need in memory.
#pragma once

#include "select/list_in_memory.hpp"
#include "tree/packets/schedule.hpp"

namespace plesio::detail {

/// `Rows` has `add(lane, candidate)`, which returns the lane's new worst, and `write()`.
template <LaneModel Lanes, class Scalar, template <class, class> class Rows>
class Eager {
 public:
  using Layout = PacketLayout;
  struct Storage {};

  static constexpr bool keeps_one = false;
  static constexpr bool gains_from_a_guess = true;
  static constexpr bool takes_slices = true;
  static constexpr Occupancy occupancy{};

  PLESIO_INLINE Eager(const Packet<Lanes, Scalar>& packet, const Layout& layout,
                      Storage& /*storage*/, std::byte* memory)
      : packet_(packet), rows_(packet, layout, memory + layout.tile_bytes) {
    packet.lanes.each([&](int lane) { worst_[lane] = Candidate<Scalar>::none(); });
  }

  PLESIO_INLINE Reach<Scalar> reach(int lane) const {
    return packet_.arguments.search.reach(packet_.queries[lane], worst_[lane]);
  }

  template <class Source>
  PLESIO_INLINE bool take(const PacketHits<Lanes>& hits, bool /*is_last*/, const Source& source) {
    const SearchParameters<Scalar>& search = packet_.arguments.search;
    const uint32_t takers =
        Lanes::is_serial ? packet_.lanes.vote([&](int lane) { return hits.masks[lane] != 0; })
                         : ~0U;
    each_in(packet_.lanes, takers, [&](int lane) {
      Reach<Scalar> own = reach(lane);
      for (uint32_t rest = hits.masks[lane]; rest != 0; rest &= rest - 1) {
        const Candidate<Scalar> hit = source.measure(lane, hits.base + lowest_bit(rest));
        if (own.admits(hit.key, hit.index) &&
            !search.excludes(packet_.queries[lane].point.index, hit.index)) {
          own.worst = rows_.add(lane, own.candidate(hit.key, hit.index));
        }
      }
      worst_[lane] = own.worst;
    });
    return takers != 0;
  }

  PLESIO_INLINE void write() { rows_.write(); }

 private:
  const Packet<Lanes, Scalar>& packet_;
  Rows<Lanes, Scalar> rows_;
  PerLane<Lanes, Candidate<Scalar>> worst_;
};

/// The best k of each lane, for any k.
template <class Lanes, class Scalar>
class BestOfEach {
 public:
  PLESIO_INLINE BestOfEach(const Packet<Lanes, Scalar>& packet, const PacketLayout& layout,
                           std::byte* memory)
      : packet_(packet),
        lists_(reinterpret_cast<Candidate<Scalar>*>(memory)),
        stride_(layout.list_stride) {
    each_in(packet.lanes, packet.members, [&](int lane) {
      list_of(lane).fill([](int32_t) { return Candidate<Scalar>::none(); });
    });
  }

  PLESIO_INLINE Candidate<Scalar> add(int lane, const Candidate<Scalar>& candidate) const {
    list_of(lane).insert(candidate);
    return list_of(lane).worst();
  }

  /// All lanes write one row after another, so that neighbors write neighboring words.
  PLESIO_INLINE void write() const {
    const Lanes& lanes = packet_.lanes;
    const KernelArguments<Scalar>& arguments = packet_.arguments;
    uint32_t owners =
        vote_in(lanes, packet_.members, [&](int lane) { return packet_.queries[lane].has_row(); });
    each_in(lanes, owners, [&](int lane) {
      const int32_t count = list_of(lane).finish();
      if (arguments.partials == nullptr)
        arguments.search.rows.set_count(packet_.queries[lane].row, count);
    });
    for (; owners != 0; owners &= owners - 1) {
      const int owner = lowest_bit(owners);
      const int32_t row = lanes.from(owner, [&](int lane) { return packet_.queries[lane].row; });
      const int32_t index = row - arguments.search.queries.span(packet_.cloud).begin;
      for_range(lanes, arguments.search.kept, [&](int32_t j) {
        const Candidate<Scalar> neighbor = lists_[owner * stride_ + j];
        if (arguments.partials != nullptr) {
          arguments.partial(row, j, packet_.slice) = neighbor;
        } else {
          arguments.search.write(row, j, packet_.cloud, index, neighbor);
        }
      });
    }
  }

 private:
  PLESIO_INLINE ListInMemory<Candidate<Scalar>, Lanes::is_serial> list_of(int lane) const {
    return {lists_ + lane * stride_, packet_.arguments.search.kept};
  }

  const Packet<Lanes, Scalar>& packet_;
  Candidate<Scalar>* lists_;
  int64_t stride_;
};

/// Every match of each lane: counted, or listed in the order in which they come.
template <class Lanes, class Scalar>
class MatchesOfEach {
 public:
  PLESIO_INLINE MatchesOfEach(const Packet<Lanes, Scalar>& packet, const PacketLayout& /*layout*/,
                              std::byte* /*memory*/)
      : packet_(packet),
        search_(packet.arguments.search),
        lists_(per_lane(packet.lanes,
                        [&](int lane) { return search_.list_of(packet.queries[lane]); })) {}

  PLESIO_INLINE Candidate<Scalar> add(int lane, const Candidate<Scalar>& candidate) {
    if (lists_[lane] != nullptr) lists_[lane][counts_[lane]] = candidate.index;
    return ++counts_[lane] < search_.at_most ? Candidate<Scalar>::none() : Candidate<Scalar>{0, 0};
  }

  PLESIO_INLINE void write() const {
    each_in(packet_.lanes, packet_.members,
            [&](int lane) { search_.rows.set_count(packet_.queries[lane].row, counts_[lane]); });
  }

 private:
  const Packet<Lanes, Scalar>& packet_;
  const SearchParameters<Scalar>& search_;
  PerLane<Lanes, int32_t*> lists_;
  PerLane<Lanes, int32_t> counts_ = {};
};

}  // namespace plesio::detail
