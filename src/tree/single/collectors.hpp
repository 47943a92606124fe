// Where a set of lanes keeps what it finds for one query.
#pragma once

#include <plesio/detail/search/whole_nodes.hpp>
#include "select/buckets.hpp"
#include "select/top_k.hpp"
#include "tree/kernels.hpp"

namespace plesio::detail {

/// The best k.
template <LaneModel Lanes, class Scalar, bool InBuckets = false>
class BestOfOne {
 public:
  static constexpr int warps_per_block = InBuckets ? bucket_warps : query_warps;
  static constexpr bool shrinks_reach = true;

  PLESIO_INLINE BestOfOne(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                          const Query<Scalar>& query, std::byte* memory)
      : lanes_(lanes), arguments_(arguments), query_(query), best_(start(memory)) {}

  PLESIO_INLINE Reach<Scalar> reach() const {
    return arguments_.search.reach(query_, best_.worst());
  }

  template <class Candidates>
  PLESIO_INLINE void add(uint32_t mask, const Candidates& candidate) {
    best_.add(mask, candidate);
  }

  PLESIO_INLINE void write_row() {
    const SearchParameters<Scalar>& search = arguments_.search;
    const int32_t count = best_.finish([&](int32_t j, const Candidate<Scalar>& neighbor) {
      search.write(query_.row, j, query_.cloud, query_.point.index, neighbor);
    });
    on_lane(lanes_, 0, [&] { search.rows.set_count(query_.row, count); });
  }

  PLESIO_INLINE void finish(int32_t slice) {
    if (arguments_.partials == nullptr) return write_row();
    best_.finish([&](int32_t j, const Candidate<Scalar>& neighbor) {
      arguments_.partial(query_.row, j, slice) = neighbor;
    });
  }

 private:
  using Best =
      std::conditional_t<InBuckets, BucketedTopK<Lanes, Scalar>, TopK<Lanes, Candidate<Scalar>>>;

  PLESIO_INLINE Best start(std::byte* memory) const {
    const int32_t k = arguments_.search.kept;
    if constexpr (InBuckets) {
      return Best(lanes_, k, memory, arguments_.search.by_index);
    } else {
      const uint32_t capacity = TopKBuffer<int>::capacity_for(k, Lanes::is_serial);
      return Best(lanes_, k, {reinterpret_cast<Candidate<Scalar>*>(memory), capacity, true});
    }
  }

  const Lanes& lanes_;
  const KernelArguments<Scalar>& arguments_;
  const Query<Scalar>& query_;
  Best best_;
};

/// What the collectors of every match share: a count, which ends the search at `at_most`.
template <LaneModel Lanes, class Scalar>
class TallyOfOne {
 public:
  static constexpr int warps_per_block = query_warps;
  static constexpr bool shrinks_reach = false;

  PLESIO_INLINE TallyOfOne(const Lanes& lanes, const SearchParameters<Scalar>& search,
                           const Query<Scalar>& query, int32_t start)
      : lanes_(lanes), search_(search), query_(query), count_(start) {}

  PLESIO_INLINE Reach<Scalar> reach() const {
    return Reach<Scalar>::within(count_ < search_.at_most ? query_.limit : -1);
  }

  PLESIO_INLINE void finish(int32_t /*slice*/) const {
    on_lane(lanes_, 0,
            [&] { search_.rows.set_count(query_.row, smaller<int64_t>(count_, search_.at_most)); });
  }

 protected:
  const Lanes& lanes_;
  const SearchParameters<Scalar>& search_;
  const Query<Scalar>& query_;
  int32_t count_;
};

/// Every match: counted, or listed in the order in which they come.
template <LaneModel Lanes, class Scalar>
class MatchesOfOne : public TallyOfOne<Lanes, Scalar> {
 public:
  PLESIO_INLINE MatchesOfOne(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                             const Query<Scalar>& query, std::byte* /*memory*/)
      : TallyOfOne<Lanes, Scalar>(lanes, arguments.search, query, 0),
        list_(arguments.search.list_of(query)) {}

  template <class Candidates>
  PLESIO_INLINE void add(uint32_t mask, const Candidates& candidate) {
    if (list_ != nullptr) {
      each_in(this->lanes_, mask,
              [&](int lane) { list_[this->count_ + rank_in(mask, lane)] = candidate(lane).index; });
    }
    this->count_ += bit_count(mask);
  }

 private:
  int32_t* list_;
};

/// The number of matches in a tree. See whole_nodes.hpp.
template <LaneModel Lanes, class Scalar, bool Wide>
class CountOfOne : public TallyOfOne<Lanes, Scalar> {
  using Base = TallyOfOne<Lanes, Scalar>;
  using Base::count_;
  using Base::lanes_;
  using Base::query_;
  using Base::search_;

 public:
  PLESIO_INLINE CountOfOne(const Lanes& lanes, const KernelArguments<Scalar>& arguments,
                           const Query<Scalar>& query, std::byte* /*memory*/)
      : Base(lanes, arguments.search, query,
             -own_matches(arguments.search, query, arguments.is_self_search(),
                          [&](const Point<Scalar>& own) {
                            return Wide ? arguments.search.distance(query.cloud, own.index,
                                                                    own.index)
                                        : squared_distance(query.point, own);
                          })),
        tree_(arguments.tree) {}

  template <class Candidates>
  PLESIO_INLINE void add(uint32_t mask, const Candidates& /*candidate*/) {
    count_ += bit_count(mask);
  }

  /// Counts a node if `farthest()`, which bounds its keys from above, is within the limit.
  template <class Farthest>
  PLESIO_INLINE bool takes_whole(const Box<Scalar>& box, int level, int32_t node,
                                 const Farthest& farthest) {
    const Norm norm = Wide ? search_.metric.norm : Norm::l2;
    if (!lanes_.uniform(may_be_whole(box, level, query_.limit, norm) && farthest() <= query_.limit))
      return false;
    const int32_t size = lanes_.uniform(whole_size(tree_, level, node, query_.first, query_.last));
    count_ += size;
    return size != 0;
  }

 private:
  const Tree<Scalar>& tree_;
};

template <class Collector>
inline constexpr bool takes_whole_nodes = false;

template <class Lanes, class Scalar, bool Wide>
inline constexpr bool takes_whole_nodes<CountOfOne<Lanes, Scalar, Wide>> = true;

/// Gives a collector the point of each lane that `is_valid`, if it is within reach.
template <LaneModel Lanes, class Scalar, class Collector, class Valid, class Index>
PLESIO_INLINE void offer(const Lanes& lanes, const SearchParameters<Scalar>& search,
                         const Query<Scalar>& query, Collector& collector,
                         const PerLane<Lanes, Scalar>& distances, const Valid& is_valid,
                         const Index& index) {
  const Reach<Scalar> reach = collector.reach();
  const auto counts = [&](int lane) {
    return is_valid(lane) & reach.admits(distances[lane], index(lane)) &
           (takes_whole_nodes<Collector> || !search.excludes(query.point.index, index(lane)));
  };
  uint32_t near = ~0U;
  if constexpr (Lanes::is_serial || Lanes::has_cheap_votes) {
    near = lanes.vote([&, bound = reach.bound()](int lane) { return distances[lane] <= bound; });
    if (near == 0) return;
  }
  collector.add(vote_in(lanes, near, counts),
                [&](int lane) { return reach.candidate(distances[lane], index(lane)); });
}

}  // namespace plesio::detail
